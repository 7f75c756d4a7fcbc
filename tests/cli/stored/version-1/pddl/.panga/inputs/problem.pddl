(define (problem morning-round)
  (:domain greenhouse)
  (:objects
    rover crawler - robot
    north middle south - row
    beans chard leeks peas radishes squash - bed
    hoe rake shears - tool)
  (:init
    (in-row rover north) (in-row crawler south)
    (adjacent north middle) (adjacent middle north)
    (adjacent middle south) (adjacent south middle)
    (= (distance north middle) 4) (= (distance middle north) 4)
    (= (distance middle south) 7) (= (distance south middle) 7)
    (has-tap middle)
    (planted-in beans north) (planted-in chard north)
    (planted-in leeks middle) (planted-in peas middle)
    (planted-in radishes south) (planted-in squash south)
    (lies-in hoe south) (lies-in rake middle) (lies-in shears north)
    (digs hoe) (digs rake)
    (= (total-cost) 0))
  (:goal (and (watered beans) (watered peas) (watered squash)
              (weeded chard) (weeded radishes)
              (not (wet shears))))
  (:metric minimize (total-cost)))
