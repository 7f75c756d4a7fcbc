; Contingent planning.
(define (domain cellar)
  (:requirements :contingent)
  (:predicates (key-in ?c) (open ?c) (held))
  (:action look :parameters (?c) :precondition (open ?c) :observe (key-in ?c))
  (:action take :parameters (?c) :precondition (key-in ?c) :effect (held)))
