# yaml-language-server: $schema=../docs/job.schema.json
name: Count to three
description: Includes another file with a variable, repeats a tap, and closes an offer only if one shows.
tags: [smoke]
setup:
  - include: { file: parts/open-lab.yaml, vars: { PAGE: Buttons } }
steps:
  - tap: { text: Close, when: { visible: Special offer } }
  - repeat:
      times: 3
      steps:
        - tap: Add one
checks:
  - expect: { pattern: "(?i)^count: 3$" }
teardown:
  - home
