// The WDA client against servers that misbehave, over real sockets.
import { once } from "node:events";
import { createServer } from "node:http";
import { systemClock } from "@truetap/protocol";
import { afterEach, describe, expect, it } from "vitest";
import { checkRig, createPhone, httpTransport } from "../src";

const closers = [];
afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

async function runner(handle, prefix = "") {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const phone = createPhone({
    transport: httpTransport(`http://127.0.0.1:${server.address().port}${prefix}`),
    clock: systemClock,
  });
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  closers.push(() => phone.close(), stop);
  return { phone, requests, stop };
}
const answer = (response, value, status = 200) =>
  response.writeHead(status).end(JSON.stringify({ value, sessionId: null }));

describe("a write", () => {
  it("goes with a Content-Length, since the runner refuses chunks", async () => {
    const { phone, requests } = await runner((_request, response) => answer(response, null), "/wd/");
    await phone.client.write("/wda/keys", { value: ["é"] }, 5000);
    expect(requests[0].url).toBe("/wd/wda/keys");
    expect(requests[0].headers).toMatchObject({ "content-length": "16" });
    expect(requests[0].headers).not.toHaveProperty("transfer-encoding");
  });

  it("is not sent again when its connection drops", async () => {
    const { phone, requests } = await runner((request) => request.socket.destroy());
    await expect(phone.client.write("/wda/tap", {}, 5000)).rejects.toMatchObject({ kind: "dropped" });
    expect(requests).toHaveLength(1);
  });

  it("that timed out is followed by nothing until /health answers", async () => {
    let queued = null;
    const { phone, requests } = await runner((request, response) => {
      if (request.url === "/health") queued = response;
      if (request.url === "/status") answer(response, {});
    });
    await expect(phone.client.write("/wda/tap", {}, 200)).rejects.toMatchObject({ kind: "timeout" });
    let quiet = null;
    const waiting = phone.quiet().then((found) => {
      quiet = found;
    });
    await expect.poll(() => queued && requests.length).toBe(3);
    expect(quiet).toBeNull();
    queued.end("<html>I-AM-ALIVE</html>");
    await waiting;
    expect(quiet).toBe(true);
  });

  it("carries the runner's own error code", async () => {
    const failure = { error: "invalid argument", message: "No such app", traceback: "" };
    const { phone } = await runner((_request, response) => answer(response, failure, 400));
    await expect(phone.client.write("/wda/apps/launch", {}, 5000)).rejects.toMatchObject({
      status: 400,
      code: "invalid argument",
    });
  });
});

describe("what answers at the address", () => {
  it.each([
    ["a forward with no runner behind it", (request) => request.socket.destroy()],
    ["a web page", (_request, response) => response.end("<html>Hello</html>")],
    ["another program's JSON", (_request, response) => response.writeHead(404).end('{"detail":"Not found"}')],
  ])("is no runner when it is %s", async (_what, handle) => {
    const { phone } = await runner(handle);
    expect((await checkRig(phone)).runner).toMatchObject({ ok: false, cause: "runner_unreachable" });
  });

  it("is no runner when the port is closed", async () => {
    const { phone, stop } = await runner(() => {});
    await stop();
    expect((await checkRig(phone)).runner).toMatchObject({ ok: false, cause: "runner_unreachable" });
  });

  it("is asked for each screenshot under a new address, which the runner cannot merge", async () => {
    const { phone, requests } = await runner((_request, response) => answer(response, ""));
    await Promise.all([phone.observer.screenshot(), phone.observer.screenshot()]);
    expect(new Set(requests.map(({ url }) => url)).size).toBe(2);
  });
});
