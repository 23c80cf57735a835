import { DNS_SUBDOMAIN } from '../../../kube/names';
import { JsonObject } from '../../../util/json';
import { format, matching, noLongerThan, oneOf, RELATIVE_PATH, USER_ID } from '../formats';
import { Place, TypeRules } from '../place';

const SYSCTL_NAME = matching(
  /^(?=.{1,253}$)([a-z0-9]([-\w]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$/,
  'Use lower-case words joined by "." or "/", such as "net.core.somaxconn".',
);
const NETWORK_SYSCTL = /^net[./]/;
const IPC_SYSCTL = /^(kernel[./](sem$|shm|msg)|fs[./]mqueue[./])/;

const LINUX_ONLY = ['appArmorProfile', 'seLinuxOptions', 'seccompProfile', 'runAsUser', 'runAsGroup'];
const LINUX_ONLY_IN_PODS = [
  ...LINUX_ONLY,
  'fsGroup',
  'fsGroupChangePolicy',
  'supplementalGroupsPolicy',
  'seLinuxChangePolicy',
];
const LINUX_ONLY_IN_CONTAINERS = [
  ...LINUX_ONLY,
  'capabilities',
  'readOnlyRootFilesystem',
  'privileged',
  'allowPrivilegeEscalation',
  'procMount',
];

const SECCOMP_ANNOTATION = format(
  (value) =>
    ['runtime/default', 'docker/default', 'unconfined'].includes(value) ||
    (value.startsWith('localhost/') && RELATIVE_PATH.accepts(value.slice('localhost/'.length))),
  'Use runtime/default, unconfined or localhost/PROFILE.',
);
const APP_ARMOR_ANNOTATION = matching(/^(runtime\/default$|unconfined$|localhost\/|$)/, SECCOMP_ANNOTATION.fix);
const APP_ARMOR_PREFIX = 'container.apparmor.security.beta.kubernetes.io/';

/** The annotations that stood for the profiles' fields before those existed. */
export function judgeProfileAnnotations(annotations: Place, containerNames: readonly string[]): void {
  for (const key in annotations.value) {
    if (
      /^(container\.seccomp\.security\.alpha\.kubernetes\.io\/|seccomp\.security\.alpha\.kubernetes\.io\/pod$)/.test(
        key,
      )
    ) {
      annotations.given(key, SECCOMP_ANNOTATION);
    } else if (key.startsWith(APP_ARMOR_PREFIX)) {
      annotations.given(key, APP_ARMOR_ANNOTATION);
      if (containerNames.includes(key.slice(APP_ARMOR_PREFIX.length))) continue;
      annotations.refuse(
        key,
        'The pod has no such container.',
        `End the key with one of ${containerNames.join(', ')}.`,
      );
    }
  }
}

function judgeOperatingSystem(pod: Place, contexts: Place[], name: string): void {
  const when = `in a ${name} pod`;
  const own = pod.at('securityContext');
  if (name === 'linux') for (const context of [own, ...contexts]) context.absent(when, 'windowsOptions');
  if (name !== 'windows') return;
  pod.forbid(when, 'hostPID', 'hostIPC').absent(when, 'hostUsers', 'shareProcessNamespace', 'resources');
  own.absent(when, ...LINUX_ONLY_IN_PODS).forbid(when, 'sysctls', 'supplementalGroups');
  for (const context of contexts) context.absent(when, ...LINUX_ONLY_IN_CONTAINERS);
}

function judgeHostProcesses(pod: Place, contexts: Place[]): void {
  const ofPod: boolean | undefined = pod.value.securityContext?.windowsOptions?.hostProcess;
  const ofEach = contexts.map(({ value }): boolean | undefined => value.windowsOptions?.hostProcess ?? ofPod);
  if (new Set([...ofEach.map(Boolean), ofPod ?? Boolean(ofEach[0])]).size > 1) {
    pod.refuse('containers', 'Only some of the pod is a host process.', 'Give hostProcess one value throughout.');
  } else if (ofEach[0] && !pod.value.hostNetwork) {
    pod.refuse('hostNetwork', "A host process needs the host's network.", 'Set it to true.');
  }
}

/** What a pod's security contexts, its operating system and its host namespaces ask of each other. */
export function judgePodSecurity(pod: Place, containers: Place[]): void {
  const { os, hostUsers, hostNetwork, hostIPC, hostPID, securityContext } = pod.value;
  if (hostPID) pod.atMostOne('hostPID', 'shareProcessNamespace');
  if (hostUsers === false) {
    pod.forbid('when hostUsers is false', 'hostNetwork', 'hostPID', 'hostIPC');
    if (pod.minor >= 34) {
      for (const container of containers) container.forbid('when hostUsers is false', 'volumeDevices');
    }
  }
  if (!os && !securityContext && !containers.some(({ value }) => value.securityContext)) return;
  const contexts = containers.map((container) => container.at('securityContext'));
  if (os) judgeOperatingSystem(pod, contexts, os.name);
  judgeHostProcesses(pod, contexts);
  for (const context of contexts) {
    if (context.value.procMount !== 'Unmasked' || hostUsers === false) continue;
    context.refuse('procMount', 'It needs a user namespace.', "Set the pod's hostUsers to false, or remove it.");
  }
  for (const sysctl of pod.at('securityContext').each('sysctls')) {
    const { name } = sysctl.value;
    if ((hostNetwork && NETWORK_SYSCTL.test(name)) || (hostIPC && IPC_SYSCTL.test(name))) {
      sysctl.refuse('name', 'The pod shares this namespace with its host.', 'Remove the sysctl, or stop sharing.');
    }
  }
}

function judgeProfile(profile: Place, { type }: JsonObject): void {
  profile.need('type');
  if (type !== 'Localhost') profile.absent('unless the type is Localhost', 'localhostProfile');
}

export const SECURITY: TypeRules = {
  SecurityContext(context, { allowPrivilegeEscalation, privileged, capabilities }) {
    context.given('runAsUser', USER_ID).given('runAsGroup', USER_ID);
    if (allowPrivilegeEscalation === false && (privileged || capabilities?.add?.includes('CAP_SYS_ADMIN'))) {
      const message = 'A container that is privileged or adds CAP_SYS_ADMIN can always escalate.';
      context.refuse('allowPrivilegeEscalation', message, 'Remove it, or the privilege.');
    }
  },
  PodSecurityContext(context, { seLinuxChangePolicy }) {
    for (const field of ['runAsUser', 'runAsGroup', 'fsGroup', 'supplementalGroups']) context.given(field, USER_ID);
    context.unique('sysctls', 'name');
    if (seLinuxChangePolicy === undefined) return;
    context.given(
      'seLinuxChangePolicy',
      context.inspection.mayDiffer ? oneOf('Recursive', 'MountOption') : oneOf('Recursive'),
    );
  },
  Sysctl: (sysctl) => sysctl.must('name', SYSCTL_NAME),
  SeccompProfile(profile, value) {
    judgeProfile(profile, value);
    if (value.type === 'Localhost' && value.localhostProfile !== '') profile.must('localhostProfile', RELATIVE_PATH);
  },
  AppArmorProfile(profile, value) {
    judgeProfile(profile, value);
    if (value.type === 'Localhost') {
      profile.must('localhostProfile', matching(/^\S(.*\S)?$/, 'Give a name with no spaces around it.'));
    }
  },
  WindowsSecurityContextOptions(options) {
    options
      .given('gmsaCredentialSpecName', DNS_SUBDOMAIN)
      .given('gmsaCredentialSpec', matching(/./, 'Give text that is not empty.'));
    options.may('gmsaCredentialSpec', noLongerThan(64 * 1024));
    options.given(
      'runAsUserName',
      matching(/^([^\\]*\\)?(?![. ]+$)[^"/\\:;|=,+*?<>@[\]]{1,104}$/, 'Use USER or DOMAIN\\USER.'),
    );
  },
  PodOS: (os) => os.must('name', oneOf('linux', 'windows')),
};
