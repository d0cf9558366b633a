import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

// The manual's own set-up, on loopback and with a certificate that it signs itself.
export class Nginx {
  async start(site) {
    const directory = site.directory;
    const certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
    execFileSync("openssl", `${certificate} -keyout key.pem -out certificate.pem`.split(" "), { cwd: directory, stdio: "ignore" });

    this.port = await findFreePort();
    this.url = `https://127.0.0.1:${this.port}`;
    const manual = readFileSync(resolve(import.meta.dirname, "../../docs/operations.md"), "utf8");
    const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
    const settings = manual
      .match(/```nginx([^`]*)```/)[1]
      // Run as root, nginx insists on a user that exists. Anyone else's nginx ignores the line.
      .replace("user www-data;", "user root; daemon off; pid pid;")
      // One worker may have to take them all.
      .replace("worker_processes auto", "worker_processes 1")
      .replace("http {", `http { ${paths.join(" ")}`)
      .replace("listen 80", `listen 127.0.0.1:${await findFreePort()}`)
      .replace("listen 443", `listen 127.0.0.1:${this.port}`)
      .replace("127.0.0.1:3000", new URL(site.url).host)
      .replaceAll("/etc/hotboard", directory);
    writeFileSync(join(directory, "nginx.conf"), settings);
    this.process = spawn("nginx", ["-e", "stderr", "-c", "nginx.conf", "-p", directory], { stdio: "inherit" });
    await expect(async () => {
      const probe = connect(this.port, "127.0.0.1");
      await once(probe, "connect");
      probe.destroy();
    }).toPass();
  }

  async stop() {
    if (this.process?.exitCode !== null) return;
    this.process.kill();
    await once(this.process, "exit");
  }
}
