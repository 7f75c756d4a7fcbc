; Robots water the beds of a greenhouse. Sprinkling a row also wets the tools that lie in it.
(define (domain greenhouse)
  (:requirements :adl :action-costs)
  (:types robot row bed tool - object)
  (:predicates
    (in-row ?r - robot ?w - row)
    (adjacent ?from ?to - row)
    (planted-in ?b - bed ?w - row)
    (lies-in ?t - tool ?w - row)
    (carries ?r - robot ?t - tool)
    (has-tap ?w - row)
    (tank-full ?r - robot)
    (digs ?t - tool)
    (weeded ?b - bed)
    (watered ?b - bed)
    (wet ?t - tool))
  (:functions (total-cost) (distance ?from ?to - row) - number)

  (:action drive
    :parameters (?r - robot ?from ?to - row)
    :precondition (and (in-row ?r ?from) (adjacent ?from ?to))
    :effect (and (not (in-row ?r ?from)) (in-row ?r ?to)
                 (increase (total-cost) (distance ?from ?to))))

  (:action fill
    :parameters (?r - robot ?w - row)
    :precondition (and (in-row ?r ?w) (has-tap ?w) (not (tank-full ?r)))
    :effect (and (tank-full ?r) (increase (total-cost) 2)))

  (:action take
    :parameters (?r - robot ?t - tool ?w - row)
    :precondition (and (in-row ?r ?w) (lies-in ?t ?w))
    :effect (and (carries ?r ?t) (not (lies-in ?t ?w)) (increase (total-cost) 1)))

  (:action weed
    :parameters (?r - robot ?b - bed ?w - row)
    :precondition (and (in-row ?r ?w) (planted-in ?b ?w)
                       (exists (?t - tool) (and (carries ?r ?t) (digs ?t))))
    :effect (and (weeded ?b) (increase (total-cost) 5)))

  (:action sprinkle
    :parameters (?r - robot ?w - row)
    :precondition (and (in-row ?r ?w) (tank-full ?r))
    :effect (and (not (tank-full ?r))
                 (forall (?b - bed) (when (planted-in ?b ?w) (watered ?b)))
                 (forall (?t - tool) (when (lies-in ?t ?w) (wet ?t)))
                 (increase (total-cost) 3))))
