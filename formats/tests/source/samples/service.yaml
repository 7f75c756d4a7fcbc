# A service.
---
defaults: &defaults
  retries: 3
  timeout: 2.5
services:
  - name: web   # The front.
    <<: *defaults
    ports: [80, 443, {number: 8080, open: false}]
    script: |
      echo "start ("
      exit 0
  - name: "worker: one"
    env:
      nested:
        deeper:
        - 'a'
        - - b
          - c
    empty:
---
second: !!str document
