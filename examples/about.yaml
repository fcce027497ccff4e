# yaml-language-server: $schema=../docs/job.schema.json
name: Read the iOS version
description: Walks through Settings, scrolling to a row where it must.
tags: [smoke]
setup:
  - terminate: com.apple.Preferences
steps:
  - open_app: Settings
  - tap: General
  - tap: { text: About, expect: iOS Version }
  - screenshot: About
  - back
checks:
  - expect_gone: Model Number
teardown:
  - home
