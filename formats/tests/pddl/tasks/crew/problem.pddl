(define (problem survey)
  (:domain crew)
  (:objects hull - wreck
    (:private red red - diver torch flare - lamp)
    (:private blue beam - lamp)
    blue - diver helm - pilot)
  (:init (carries red torch) (carries blue beam))
  (:goal (mapped hull)))
