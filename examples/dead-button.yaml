# yaml-language-server: $schema=../docs/job.schema.json
name: Place an order
description: Diverges on purpose. WebDriverAgent answers 200 to the last tap, and the button does nothing.
tags: [diverges]
setup:
  - terminate: com.example.lab
steps:
  - open_app: Lab
  - tap: Checkout
  - tap: Place order
checks:
  - expect: Order placed
teardown:
  - home
