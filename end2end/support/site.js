import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";

const BINARY = resolve(import.meta.dirname, "../..", "target/debug/hotboard");

// The real binary, with a Postgres and a Redis of its own.
export class Site {
  constructor() {
    this.directory = mkdtempSync(join(tmpdir(), "hotboard-"));
    // A zone where it is about noon, so that no test meets midnight.
    const hoursBehindNoon = new Date().getUTCHours() - 12;
    const zone = `Etc/GMT${hoursBehindNoon < 0 ? "" : "+"}${hoursBehindNoon}`;
    this.env = { ...process.env, DATABASE_URL: "", REDIS_URL: "", HOTBOARD_DATA_DIR: this.directory, HOTBOARD_TIME_ZONE: zone };
  }

  // Creates a time zone in which midnight comes in 25 to 85 seconds.
  scheduleMidnightSoon() {
    const midnight = Math.ceil((Date.now() / 1000 + 25) / 60) * 60;
    const offset = 43200 - ((midnight + 43200) % 86400);
    // A TZif file of version 1: a header that counts one offset and four bytes of names, then those.
    const zone = Buffer.alloc(54);
    zone.write("TZif");
    zone.writeUInt32BE(1, 36);
    zone.writeUInt32BE(4, 40);
    zone.writeInt32BE(offset, 44);
    zone.write("EVE", 50);
    mkdirSync(join(this.directory, "zones"));
    writeFileSync(join(this.directory, "zones/Evening"), zone);
    Object.assign(this.env, { TZDIR: join(this.directory, "zones"), HOTBOARD_TIME_ZONE: "Evening" });
    const date = (seconds) => new Date((seconds + offset) * 1000).toISOString().slice(0, 10);
    return { today: date(midnight - 1), tomorrow: date(midnight) };
  }

  async start(...args) {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    this.process = spawn(BINARY, [...args, "--listen", listen], { env: this.env, stdio: ["ignore", "pipe", "inherit"] });
    const [banner] = await once(this.process.stdout, "data");
    [this.url, this.dashboardLink] = String(banner).match(/http:\S+/g);
    this.key ??= this.run("key", "create", "test").trim();
  }

  // Another instance on the same stores. Its caller stops it.
  async startSecondInstance() {
    const other = Object.assign(Object.create(Site.prototype), { env: this.env, key: this.key });
    await other.start("serve");
    return other;
  }

  async stop() {
    if (this.process?.exitCode !== null) return;
    this.process.kill();
    await once(this.process, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 10 });
  }

  run(...args) {
    return execFileSync(BINARY, args, { env: this.env, encoding: "utf8" });
  }

  async call(method, path, body) {
    const headers = { authorization: `Bearer ${this.key}`, connection: "close" };
    const reply = await fetch(this.url + path, { method, headers, ...(body && { body: JSON.stringify(body) }) });
    expect(reply.ok, `${method} ${path}`).toBe(true);
    return reply.text();
  }

  async put(id, fields = {}, kind = "article") {
    await this.call("PUT", `/api/v1/items/${kind}/${encodeURIComponent(id)}`, { title: `Title of ${id}`, ...fields });
  }

  async addViews(id, count, kind = "article") {
    await this.addViewsOf({ [id]: count }, kind);
  }

  // In one batch, so that a board gets them as one update.
  async addViewsOf(counts, kind = "article") {
    const buildVisits = ([id, length]) => Array.from({ length }, () => ({ kind, id, member: randomUUID() }));
    await this.call("POST", "/api/v1/visits", { visits: Object.entries(counts).flatMap(buildVisits) });
  }

  async getMetric(name) {
    const lines = (await this.call("GET", "/metrics")).split("\n").filter((line) => line.startsWith(`hotboard_${name}`));
    expect(lines).not.toEqual([]);
    return lines.reduce((sum, line) => sum + Number(line.split(" ")[1]), 0);
  }

  getCountedVisits() {
    return this.getMetric('visits_total{outcome="counted"}');
  }
}
