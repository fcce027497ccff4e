/** @type {import("next").NextConfig} */
export default {
  distDir: process.env.TRUETAP_NEXT_DIR ?? ".next",
  agentRules: false,
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // `npm run typecheck` checks the types. Doing it again here would only slow a first start.
  typescript: { ignoreBuildErrors: true },
};
