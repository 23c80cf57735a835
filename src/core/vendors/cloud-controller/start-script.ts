/** OpenShift puts an address of the API server in this file that works before the service network does. */
const ENV_FILE = 'apiserver-url.env';

/** A variable as the kubelet expands it, quoted or not, or as bash does. */
const VARIABLE = /"\$\([A-Z_]+\)"|\$\([A-Z_]+\)|"\$\{[A-Z_]+\}"/g;

/** Text that means only itself to bash, once globbing is off, and to the kubelet. */
const PLAIN_WORD = /^[\w.,:=/*-]+$/;

/**
 * How a flag refers to a variable that holds the user's text. Upstream has the kubelet paste the value into the script,
 * where bash would act on it, so any but a plain word is left for bash to read from the environment.
 */
export function variableInScript(name: string, value: string): string {
  return PLAIN_WORD.test(value) ? `$(${name})` : `"\${${name}}"`;
}

/** The `command` of a container that loads the host's API address, if there is one, and becomes the provider. */
export function startCommand(binary: string, flags: readonly string[], withoutEnvFile?: string): string[] {
  return bashCommand(binary, flags, [
    `api_env=/etc/kubernetes/${ENV_FILE}`,
    'if test -f "${api_env}"; then',
    '  set -o allexport; . "${api_env}"; set +o allexport',
    ...(withoutEnvFile ? ['else', `  export ${withoutEnvFile}`] : []),
    'fi',
  ]);
}

/** The `command` of an init container whose output folder must hold the API address too, as it hides the host's. */
export function handOverCommand(binary: string, flags: readonly string[], from: string, to: string): string[] {
  return bashCommand(binary, flags, [
    `api_env=${from}/${ENV_FILE}`,
    `test ! -f "\${api_env}" || cp "\${api_env}" ${to}/`,
  ]);
}

function bashCommand(binary: string, flags: readonly string[], preparation: readonly string[]): string[] {
  const words = [binary, ...flags];
  const unsafe = words.find((word) => !PLAIN_WORD.test(word.replace(VARIABLE, '')));
  if (unsafe !== undefined) throw new Error(`${JSON.stringify(unsafe)} is not safe in a start-up script.`);
  return ['/bin/bash', '-c', ['set -o noglob', ...preparation, `exec ${words.join(' \\\n  ')}`, ''].join('\n')];
}
