const RESET_BY_NEW_SESSION = {
  snapshotMaxDepth: 50,
  snapshotMaxChildren: 2147483647,
  waitForIdleTimeout: 10,
  animationCoolOffTimeout: 2,
  accessibilityDeadline: 0,
  maxTypingFrequency: 60,
  screenshotQuality: 3,
  screenshotOrientation: "auto",
  useFirstMatch: false,
  boundElementsByIndex: false,
  shouldUseCompactResponses: true,
  elementResponseAttributes: "type,label",
  acceptAlertButtonSelector: "",
  dismissAlertButtonSelector: "",
  autoClickAlertSelector: "",
  defaultAlertAction: "",
  defaultActiveApplication: "auto",
  useClearTextShortcut: true,
  limitXPathContextScope: true,
};

const PERSISTENT = {
  mjpegServerFramerate: 10,
  mjpegServerScreenshotQuality: 25,
  mjpegScalingFactor: 100,
  mjpegFixOrientation: false,
  respectSystemAlerts: false,
  enforceCustomSnapshots: false,
  includeHittableInPageSource: false,
  includeNativeFrameInPageSource: false,
  includeNativeAccessibilityElementInPageSource: false,
  includeMinMaxValueInPageSource: false,
  includeCustomActionsInPageSource: false,
  activeAppDetectionPoint: "64.00,64.00",
  reduceMotion: false,
  keyboardAutocorrection: false,
  keyboardPrediction: false,
};

export type Settings = typeof RESET_BY_NEW_SESSION & typeof PERSISTENT;

/** The only settings that `POST /session` takes as capabilities. */
export const CAPABILITY_SETTINGS = [
  "waitForIdleTimeout",
  "accessibilityDeadline",
  "maxTypingFrequency",
  "shouldUseCompactResponses",
  "elementResponseAttributes",
  "defaultAlertAction",
];

/** Unknown keys are ignored, and so are values of another type. */
export function withSettings(current: Settings, asked: Record<string, unknown>): Settings {
  const known = Object.entries(asked).filter(
    ([name, value]) => typeof value === typeof current[name as keyof Settings],
  );
  return { ...current, ...Object.fromEntries(known) };
}

export function startingSettings(env: Record<string, string | undefined>): Settings {
  return {
    ...RESET_BY_NEW_SESSION,
    ...PERSISTENT,
    mjpegScalingFactor: Number(env.MJPEG_SCALING_FACTOR) || PERSISTENT.mjpegScalingFactor,
    mjpegServerScreenshotQuality:
      Number(env.MJPEG_SERVER_SCREENSHOT_QUALITY) || PERSISTENT.mjpegServerScreenshotQuality,
  };
}

export function resetSettings(current: Settings): Settings {
  return { ...current, ...RESET_BY_NEW_SESSION };
}
