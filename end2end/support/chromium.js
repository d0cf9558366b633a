import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium, expect } from "@playwright/test";

// Headless Chromium names itself, and would rightly be taken for a bot.
export const USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

export function findProgram(...names) {
  const directories = process.env.PATH.split(delimiter);
  return names.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
}

export const findChromium = () => findProgram("chromium", "google-chrome");

// Playwright keeps every page visible and turns prerendering off. This browser has nothing
// attached, so its tabs behave as a reader's do.
export class PlainBrowser {
  async start() {
    this.profile = mkdtempSync(join(tmpdir(), "hotboard-profile-"));
    const flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"];
    if (process.getuid?.() === 0) flags.push("--no-sandbox");
    flags.push("--remote-debugging-port=0", `--user-data-dir=${this.profile}`, `--user-agent=${USER_AGENT}`);
    this.process = spawn(findChromium() ?? chromium.executablePath(), flags, { stdio: "ignore", detached: true });
    const portFile = join(this.profile, "DevToolsActivePort");
    await expect.poll(() => existsSync(portFile) && readFileSync(portFile, "utf8").includes("\n")).toBe(true);
    this.devToolsUrl = `http://127.0.0.1:${readFileSync(portFile, "utf8").split("\n")[0]}/json`;
  }

  // In front of all other tabs.
  async open(url) {
    const reply = await fetch(`${this.devToolsUrl}/new?${encodeURIComponent(url)}`, { method: "PUT" });
    return (await reply.json()).id;
  }

  async show(tab) {
    await fetch(`${this.devToolsUrl}/activate/${tab}`);
  }

  async stop() {
    // The whole process group, or its helpers would continue to write to the profile.
    process.kill(-this.process.pid, "SIGKILL");
    await once(this.process, "exit");
    rmSync(this.profile, { recursive: true, force: true, maxRetries: 10 });
  }
}
