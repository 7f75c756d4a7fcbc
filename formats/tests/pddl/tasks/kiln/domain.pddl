; Durative actions, for a temporal plan.
(define (domain kiln)
  (:requirements :typing :durative-actions :numeric-fluents)
  (:types pot)
  (:predicates (free) (raw ?p - pot) (fired ?p - pot) (glazed ?p - pot) (hot))
  (:functions (mass ?p - pot) (wood))
  (:durative-action fire
    :parameters (?p - pot)
    :duration (= ?duration (/ (mass ?p) 4))
    :condition (and (at start (free)) (at start (raw ?p)) (over all (hot)))
    :effect (and (at start (not (free))) (at start (hot)) (at end (free)) (at end (not (hot)))
                 (at end (fired ?p)) (at end (decrease (wood) 3))))
  (:durative-action glaze
    :parameters (?p - pot)
    :duration (= ?duration 3)
    :condition (at start (fired ?p))
    :effect (at end (glazed ?p))))
