import { defineConfig } from "@playwright/test";
import { USER_AGENT, findChromium } from "./support/chromium.js";

export default defineConfig({
  outputDir: "../target/playwright",
  // Limits only end a test that fails; none of them is a measurement.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  use: {
    userAgent: USER_AGENT,
    locale: "en-GB",
    screenshot: "only-on-failure",
    // What a page sends as it is being left goes out under the name of the browser itself.
    launchOptions: { executablePath: findChromium(), args: [`--user-agent=${USER_AGENT}`] },
  },
});
