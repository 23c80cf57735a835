interface TlsSettings {
  readonly minVersion: string;
  /** Empty under TLS 1.3, whose suites Go does not let a server choose. */
  readonly cipherSuites: readonly string[];
}

const AEAD_SUITES = [
  'TLS_AES_128_GCM_SHA256',
  'TLS_AES_256_GCM_SHA384',
  'TLS_CHACHA20_POLY1305_SHA256',
  ...ecdhe('AES_128_GCM_SHA256'),
  ...ecdhe('AES_256_GCM_SHA384'),
  ...ecdhe('CHACHA20_POLY1305_SHA256'),
];

// Without the three suites of OpenShift's Old profile that Go lacks.
const LEGACY_SUITES = [
  ...ecdhe('AES_128_CBC_SHA256'),
  ...ecdhe('AES_128_CBC_SHA'),
  ...ecdhe('AES_256_CBC_SHA'),
  'TLS_RSA_WITH_AES_128_GCM_SHA256',
  'TLS_RSA_WITH_AES_256_GCM_SHA384',
  'TLS_RSA_WITH_AES_128_CBC_SHA256',
  'TLS_RSA_WITH_AES_128_CBC_SHA',
  'TLS_RSA_WITH_AES_256_CBC_SHA',
  'TLS_RSA_WITH_3DES_EDE_CBC_SHA',
];

/** OpenShift's TLS security profiles. */
export const TLS_PROFILES: Readonly<Record<string, TlsSettings>> = {
  Old: { minVersion: 'VersionTLS10', cipherSuites: [...AEAD_SUITES, ...LEGACY_SUITES] },
  Intermediate: { minVersion: 'VersionTLS12', cipherSuites: AEAD_SUITES },
  Modern: { minVersion: 'VersionTLS13', cipherSuites: [] },
};

export function tlsFlags({ minVersion, cipherSuites }: TlsSettings): string[] {
  const suites = cipherSuites.length > 0 ? [`--tls-cipher-suites=${cipherSuites.join(',')}`] : [];
  return [...suites, `--tls-min-version=${minVersion}`];
}

function ecdhe(cipher: string): string[] {
  return [`TLS_ECDHE_ECDSA_WITH_${cipher}`, `TLS_ECDHE_RSA_WITH_${cipher}`];
}
