// Node loads this file before a program whose requests Proctor restricts, because Proctor names it in NODE_OPTIONS.
const dns = require("node:dns");
const http = require("node:http");
const net = require("node:net");
const tls = require("node:tls");

require("./ai-sdk.cjs");
// A .env file must not replace the variables that Proctor has set.
const fixed = new Set(process.env.PROCTOR_FIXED_VARIABLES?.split("="));
process.env = new Proxy(process.env, {
  set: (env, name, value) => fixed.has(String(name)) || Reflect.set(env, name, value),
});
// Programs copy their environment with this function, which refuses any Proxy.
const clone = globalThis.structuredClone;
globalThis.structuredClone = (value, options) => clone(value === process.env ? { ...value } : value, options);

// Node's own clients ignore HTTPS_PROXY, so they are made to ask that proxy before they connect.
const fence = process.env.HTTPS_PROXY;
const exempt = [fence?.replace("http://", ""), ...(process.env.NO_PROXY ?? "").split(",")];

/** @type {(host: string, port: string | number) => boolean} */
const isExempt = (host, port) => !fence || exempt.includes(host) || exempt.includes(`${host}:${port}`);

/** @type {(host: string, port: string | number) => Promise<void>} */
const ask = (host, port) =>
  new Promise((resolve, reject) => {
    if (!fence || isExempt(host, port)) return resolve();
    const request = http.request(fence, { method: "CONNECT", path: `${host}:${port}`, agent: false });
    request.on("error", reject).on("connect", (response, socket) => {
      socket.destroy();
      if (response.statusCode === 200) resolve();
      else reject(new Error(`Proctor has refused the connection to ${host}:${port}; see allow_hosts`));
    });
    request.end();
  });

// A TLS connection asks as it looks its host up. That leaves plain HTTP, and IP addresses, which are not looked up.
/** @type {(protocol: string, host: string) => boolean} */
const mustAskFirst = (protocol, host) => protocol === "http:" || net.isIP(host.replace(/^\[|\]$/g, "")) !== 0;

const { connect } = tls;
/** @type {(...args: unknown[]) => tls.TLSSocket} */
tls.connect = (...args) => {
  const options = /** @type {tls.ConnectionOptions} */ (args[0]);
  if (typeof options === "object") {
    /** @type {import("node:net").LookupFunction} */
    const lookup = (host, how, done) =>
      ask(host, options.port ?? 443).then(
        () => (options.lookup ?? dns.lookup)(host, how, done),
        (error) => done(error, []),
      );
    args[0] = { ...options, lookup };
  }
  return Reflect.apply(connect, tls, args);
};

const { fetch } = globalThis;
globalThis.fetch = async (input, init) => {
  const url = new URL(typeof input === "object" && "url" in input ? input.url : input);
  const port = url.port || (url.protocol === "http:" ? 80 : 443);
  if (mustAskFirst(url.protocol, url.hostname)) await ask(url.hostname, port);
  return fetch(input, init);
};

// The modules http and https, and the libraries built on them, get each new connection from this method.
const createSocket = Reflect.get(http.Agent.prototype, "createSocket");
/**
 * @this {http.Agent}
 * @param {http.ClientRequest} request
 * @param {http.RequestOptions} options
 * @param {(error: unknown) => void} done
 */
function createSocketIfAllowed(request, options, done) {
  const create = () => Reflect.apply(createSocket, this, [request, options, done]);
  const host = options.host ?? "localhost";
  const port = options.port ?? 80;
  if (options.socketPath || isExempt(host, port) || !mustAskFirst(request.protocol, host)) return create();
  const address = net.isIPv6(host) ? `[${host}]` : host;
  ask(address, port).then(create).catch(done);
}
Reflect.set(http.Agent.prototype, "createSocket", createSocketIfAllowed);
