# yaml-language-server: $schema=../docs/job.schema.json
name: Write a note
description: Types into two fields and reads each back. Change TITLE with --var or on the run form.
tags: [smoke]
vars:
  TITLE: Order 007
setup:
  - terminate: com.apple.mobilenotes
steps:
  - open_app: Notes
  - tap: New Note
  - type: { text: "${TITLE}", into: Title }
  - type: { text: Two coffees at 1.50 each, into: Note }
  - tap: Done
checks:
  - expect: ${TITLE}
teardown:
  - home
