/**
 * The roots that the public clouds' APIs chain to, each with the SHA-256 of its certificate. Node.js carries them all,
 * among others that come and go. Changing this list changes every user's output.
 */
const CLOUD_ROOTS: Readonly<Record<string, string>> = {
  'Amazon Root CA 1': '8ecde6884f3d87b1125ba31ac3fcb13d7016de7f57cc904fe1cb97c6ae98196e',
  'Amazon Root CA 2': '1ba5b2aa8c65401a82960118f80bec4f62304d83cec4713a19c39c011ea46db4',
  'Amazon Root CA 3': '18ce6cfe7bf14e60b2e347b8dfe868cb31d02ebb3ada271569f50343b46db3a4',
  'Amazon Root CA 4': 'e35d28419ed02025cfa69038cd623962458da5c695fbdea3c22b0bfb25897092',
  'DigiCert Global Root G2': 'cb3ccbb76031e5e0138f8dd39a23f9de47ffc35e43c1144cea27d46a5ab1cb5f',
  'DigiCert Global Root G3': '31ad6648f8104138c738f39ea4320133393e3a18cc02296ef97c2ac9ef6731d0',
  'DigiCert TLS ECC P384 Root G5': '018e13f0772532cf809bd1b17281867283fc48c6e13be9c69812854a490c1b05',
  'DigiCert TLS RSA4096 Root G5': '371a00dc0533b3721a7eeb40e8419e70799d2b0a0f2c1d80693165f7cec4ad75',
  'GTS Root R1': 'd947432abde7b7fa90fc2e6b59101b1280e0e1c7e4e40fa3c6887fff57a7f4cf',
  'GTS Root R3': '34d8a73ee208d9bcdb0d956520934b4e40e69482596e8b6f73c8426b010a6f48',
  'GTS Root R4': '349dfa4058c5e263123b398ae795573c4e1313c83fe68f93556cd5e8031b3c7d',
  'GlobalSign ECC Root CA - R4': 'b085d70b964f191a73e4af0d54ae7a0e07aafdaf9b71dd0862138ab7325a24a2',
  'ISRG Root X1': '96bcec06264976f37460779acf28c5a7cfe8a3c0aae11a8ffcee05c0bddf08c6',
  'ISRG Root X2': '69729b8e15a86efc177a57afb7171dfc64add28c2fca8cf1507e34453ccb1470',
  'Microsoft ECC Root Certificate Authority 2017': '358df39d764af9e1b766e9c972df352ee15cfac227af6ad1d70e8e4a6edcba02',
  'Microsoft RSA Root Certificate Authority 2017': 'c741f70f4b2a8d88bf2e71c14122ef53ef10eba0cfa5e64cfa20f418853073e0',
  'Starfield Services Root Certificate Authority - G2':
    '568d6905a2c88708a4b3025190edcfedb1974a606a13c6e5290fcb2ae63edab5',
};

interface CloudRoots {
  readonly bundle: string;
  /** The names of those that `available` lacks. */
  readonly missing: readonly string[];
}

/** Picks the clouds' roots out of PEM certificates. The text does not depend on their order, wrapping or company. */
export function cloudRootsIn(available: readonly string[]): CloudRoots {
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  const bodies = available.map((pem) => pem.replace(/-----[A-Z ]+-----|\s/g, ''));
  const byDigest = new Map(bodies.map((body) => [createHash('sha256').update(body, 'base64').digest('hex'), body]));
  const roots = Object.entries(CLOUD_ROOTS).map(([name, digest]) => ({ name, body: byDigest.get(digest) }));
  return {
    bundle: roots.map(({ name, body }) => (body ? `# ${name}\n${toPem(body)}` : '')).join(''),
    missing: roots.filter(({ body }) => !body).map(({ name }) => name),
  };
}

function toPem(body: string): string {
  return `-----BEGIN CERTIFICATE-----\n${body.replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----\n`;
}
