#| A seed |#
(define (scale factor items) ; in place
  (let ([sum 12.50]) `(,@items #\( "a\"b" #(1 2) {key $value} (;0;))))
