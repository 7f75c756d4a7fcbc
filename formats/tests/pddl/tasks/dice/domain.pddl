; PPDDL with rewards.
(define (domain dice)
  (:requirements :strips :mdp)
  (:predicates (six) (lucky) (rolled))
  (:action roll
    :parameters ()
    :effect (and (rolled) (decrease (reward) (* 2 1.5)) (probabilistic 0.2 (six)))))
