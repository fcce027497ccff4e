# yaml-language-server: $schema=../../docs/job.schema.json
vars:
  PAGE: Buttons
steps:
  - terminate: com.example.lab
  - open_app: Lab
  - tap: ${PAGE}
