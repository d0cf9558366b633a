import { once } from "node:events";
import { createServer, request } from "node:http";

// Another origin. It serves its own pages, and proxies every other request as a CDN would.
export class Host {
  pages = new Map();
  requests = [];
  isWholeSite = false;

  async start(site) {
    this.server = createServer((incoming, reply) => {
      this.requests.push({ path: incoming.url, purpose: incoming.headers["sec-purpose"] });
      if (this.pages.has(incoming.url)) {
        return reply.setHeader("content-type", "text/html; charset=utf-8").end(this.pages.get(incoming.url));
      }
      if (this.isWholeSite) return reply.writeHead(404).end();
      const upstreamRequest = request(site.url + incoming.url, { method: incoming.method, headers: incoming.headers, agent: false }, (upstreamResponse) =>
        upstreamResponse.pipe(reply.writeHead(upstreamResponse.statusCode, upstreamResponse.headers)),
      );
      incoming.pipe(upstreamRequest).on("error", () => reply.destroy());
      reply.on("close", () => upstreamRequest.destroy());
    });
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}`;
  }

  addPage(path, body, head = "<title>Host</title>") {
    this.pages.set(path, `<!doctype html><html lang="en">${head}<link rel="icon" href="data:,">${body}`);
    return this.url + path;
  }

  countRequests(part) {
    return this.requests.filter(({ path }) => path.includes(part)).length;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }
}
