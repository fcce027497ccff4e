import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { WdaError } from "./errors";
import { errorReply, type WdaReply, type WdaRequest } from "./runner";

/** WDA's own limit is 1 GiB, which a process that holds several phones cannot afford. */
const MAX_BODY_BYTES = 16 * 1024 * 1024;

/** WDA takes a body that is not JSON for an empty one. */
function parseBody(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return {};
  }
}

function respond(response: ServerResponse, { status, body }: WdaReply): void {
  if (body.startsWith("{")) response.setHeader("Content-Type", "application/json;charset=UTF-8");
  response.writeHead(status, {
    Server: "WebDriverAgent/1.0",
    "Access-Control-Allow-Origin": "*",
    "Content-Length": Buffer.byteLength(body),
  });
  response.end(body);
}

export function wdaServer(send: (request: WdaRequest) => Promise<WdaReply>): Server {
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { method = "GET", url: path = "/", headers } = request;
    if (headers["transfer-encoding"] || Number(headers["content-length"]) > MAX_BODY_BYTES) {
      response.setHeader("Connection", "close");
      const message = `A body needs a Content-Length of at most ${MAX_BODY_BYTES} bytes, and no Transfer-Encoding`;
      return respond(response, errorReply(new WdaError("invalid argument", message), null));
    }
    respond(response, await send({ method, path, body: parseBody(await text(request)) }));
  };
  return createServer({ keepAliveTimeout: 0, requireHostHeader: false }, (request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
}
