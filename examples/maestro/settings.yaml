# A Maestro flow, as Maestro itself would run it.
appId: com.apple.Preferences
name: Settings, as a Maestro flow
tags:
  - smoke
---
- launchApp
- scrollUntilVisible:
    element: General
- tapOn: General
- tapOn: About
- assertVisible: iOS Version.*
- assertNotVisible: Airplane Mode
- pressKey: Home
