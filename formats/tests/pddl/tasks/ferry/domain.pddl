; Numbers, quantifiers and conditional effects, for a sequential plan.
(define (domain ferry)
  (:requirements :typing :adl :numeric-fluents)
  (:types car quay)
  (:predicates (moored ?q - quay) (at ?c - car ?q - quay) (aboard ?c - car)
               (route ?a ?b - quay) (seasick ?c - car) (painted))
  (:functions (fuel) (distance ?a ?b - quay))
  (:action board
    :parameters (?c - car ?q - quay)
    :precondition (and (moored ?q) (at ?c ?q) (not (exists (?o - car) (aboard ?o))))
    :effect (and (aboard ?c) (not (at ?c ?q))))
  (:action sail
    :parameters (?a ?b - quay)
    :precondition (and (moored ?a) (route ?a ?b) (>= (fuel) (distance ?a ?b)))
    :effect (and (not (moored ?a)) (moored ?b) (decrease (fuel) (distance ?a ?b))
                 (forall (?c - car) (when (aboard ?c) (seasick ?c)))))
  (:action land
    :parameters (?c - car ?q - quay)
    :precondition (and (moored ?q) (aboard ?c))
    :effect (and (at ?c ?q) (not (aboard ?c))))
  (:action paint :parameters () :effect (painted)))
