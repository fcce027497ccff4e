# yaml-language-server: $schema=../docs/job.schema.json
name: Twenty-minute timer
description: Turns a picker wheel, starts the timer and proves that it runs.
tags: [smoke]
setup:
  - terminate: com.apple.mobiletimer
steps:
  - open_app: Clock
  - tap: Timers
  - set_picker: { wheel: 1, value: 20 min }
  - tap: { text: Start, expect: Pause }
checks:
  - expect: { app: com.apple.mobiletimer }
  - expect: { pattern: '^(20:00|19:\d\d)$' }
teardown:
  - tap: { text: Cancel, optional: true, expect: Start }
  - home
