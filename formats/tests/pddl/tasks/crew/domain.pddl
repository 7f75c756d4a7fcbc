; MA-PDDL with unfactored privacy, and types whose parents are not declared.
(define (domain crew)
  (:requirements :typing :multi-agent :unfactored-privacy)
  (:types diver pilot - member wreck reef - site lamp)
  (:predicates (mapped ?s - (either wreck reef lamp))
    (:private ?agent - diver (carries ?agent - diver ?l - lamp) (tired ?agent - diver))
    (calm))
  (:action dive
    :agent ?d - diver
    :parameters (?s - (either wreck reef) ?l - lamp)
    :precondition (and (calm) (carries ?d ?l))
    :effect (and (mapped ?s) (tired ?d)))
  (:action anchor :agent ?p - pilot :parameters () :effect (calm)))
