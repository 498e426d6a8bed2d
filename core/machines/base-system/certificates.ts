import { existsSync, readFileSync } from "node:fs";
import { getCACertificates } from "node:tls";

const HOST_BUNDLE = process.env.SSL_CERT_FILE ?? "/etc/ssl/certs/ca-certificates.crt";
let certificates: string | undefined;

/** The authorities that the hub's host trusts, which machines then trust too. */
export function hostCertificates(): string {
  certificates ??= [
    ...(existsSync(HOST_BUNDLE) ? [readFileSync(HOST_BUNDLE, "utf8")] : getCACertificates("bundled")),
    ...(process.env.NODE_EXTRA_CA_CERTS === HOST_BUNDLE ? [] : getCACertificates("extra")),
  ].join("\n");
  return certificates;
}
