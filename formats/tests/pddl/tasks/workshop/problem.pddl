(define (problem shelf)
  (:domain workshop)
  (:objects oak pine - board trestle - bench)
  (:htn
    :parameters (?any - board)
    :subtasks (and (t1 (build oak)) (t2 (finish pine)) (t3 (build ?any)))
    :ordering (and (< t1 t2) (< t2 t3)))
  (:init (on oak trestle) (on pine vice) (cut pine))
  (:goal (smooth oak)))
