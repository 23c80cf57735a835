// The Pod Security Standards, as the admission plugin of each version enforces them.
import { PodTemplateSpec } from '../kube/types';
import { show } from '../util/errors';
import { isRecord, Json, JsonObject, JsonPath, stringsIn } from '../util/json';
import { forEachContainer, forEachRecord } from './workloads';

export interface Violation {
  /** From the pod template. */
  readonly path: JsonPath;
  readonly value?: Json;
  /** What to do, as a clause. */
  readonly fix: string;
}

export interface Policy {
  readonly isRestricted: boolean;
  /** The minor version of the standard that the namespace enforces. */
  readonly version: number;
  /** That of the server, which drops some fields before the plugin sees them. */
  readonly minor: number;
}

const CAPABILITIES =
  'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT'.split(
    ' ',
  );
const VOLUME_SOURCES =
  'name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret'.split(' ');
const PROFILES = ['RuntimeDefault', 'Localhost'];
const APP_ARMOR_ANNOTATION = 'container.apparmor.security.beta.kubernetes.io/';
/** Each allowed value, with the version that first allows it. */
const SELINUX_TYPES = new Map(
  Object.entries({ container_t: 0, container_init_t: 0, container_kvm_t: 0, container_engine_t: 31 }),
);
const SYSCTLS = new Map([
  ['kernel.shm_rmid_forced', 0],
  ...Object.entries({
    ...{ ip_local_port_range: 0, tcp_syncookies: 0, ping_group_range: 0, ip_unprivileged_port_start: 0 },
    ...{ ip_local_reserved_ports: 27, tcp_keepalive_time: 29, tcp_fin_timeout: 29, tcp_keepalive_intvl: 29 },
    ...{ tcp_keepalive_probes: 29, tcp_rmem: 32, tcp_wmem: 32 },
  }).map(([name, since]) => [`net.ipv4.${name}`, since] as const),
]);
const HANDLERS = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];
/** The versions of the standard that brought each check or exemption, and of the server that keeps each field. */
const SINCE = {
  ...{ escalation: 8, seccomp: 19, capabilities: 22, runAsUser: 23, windowsExempt: 25, handlerHost: 34 },
  ...{ userNamespacesExempt: 35, appArmorField: 30, procMountField: 33 },
};

/** All that the level forbids in a pod, but for host paths, host namespaces and privileged containers. */
export function violationsOf(template: PodTemplateSpec, policy: Policy): Violation[] {
  const check = new PodCheck(template, policy);
  check.run();
  return check.violations;
}

class PodCheck {
  public readonly violations: Violation[] = [];
  private readonly spec: JsonObject;
  /** Root in a user namespace is not root on the node. */
  private readonly isInUserNamespace: boolean;

  constructor(
    private readonly template: PodTemplateSpec,
    private readonly policy: Policy,
  ) {
    this.spec = template.spec;
    this.isInUserNamespace = this.spec.hostUsers === false && policy.minor >= SINCE.userNamespacesExempt;
  }

  public run(): void {
    const { spec, policy } = this;
    for (const [key, value] of Object.entries(this.template.metadata?.annotations ?? {})) {
      if (key.startsWith(APP_ARMOR_ANNOTATION) && !/^(runtime\/default$|localhost\/|$)/.test(value ?? '')) {
        this.add(['metadata', 'annotations', key], value, 'use the AppArmor profile runtime/default');
      }
    }
    this.context(['spec', 'securityContext'], spec.securityContext ?? {});
    forEachRecord(spec.securityContext?.sysctls, ({ name }, index) => {
      if (!this.allows(SYSCTLS, name)) {
        this.add(['spec', 'securityContext', 'sysctls', index, 'name'], name, `remove the sysctl ${name}`);
      }
    });
    forEachContainer(spec, (container, list, index) => this.container(['spec', list, index], container));
    if (!policy.isRestricted) return;
    forEachRecord(spec.volumes, (volume, index) => {
      const source = Object.keys(volume).find((key) => isRecord(volume[key]) && !VOLUME_SOURCES.includes(key));
      if (source) {
        this.add(['spec', 'volumes', index, source], undefined, `use a claim in place of the ${source} volume`);
      }
    });
  }

  /** What a pod's and a container's security contexts have alike. */
  private context(path: JsonPath, context: JsonObject): void {
    const { policy } = this;
    if (context.windowsOptions?.hostProcess === true) {
      this.add([...path, 'windowsOptions', 'hostProcess'], true, 'remove hostProcess');
    }
    for (const field of ['seccompProfile', 'appArmorProfile']) {
      const isSeen = field === 'seccompProfile' ? policy.version >= SINCE.seccomp : policy.minor >= SINCE.appArmorField;
      if (isSeen && context[field] && !PROFILES.includes(context[field].type)) {
        this.add([...path, field, 'type'], context[field].type, `set ${field}.type to RuntimeDefault`);
      }
    }
    for (const field of ['type', 'user', 'role']) {
      const value = context.seLinuxOptions?.[field];
      if (value && !(field === 'type' && this.allows(SELINUX_TYPES, value))) {
        this.add([...path, 'seLinuxOptions', field], value, `remove seLinuxOptions.${field}`);
      }
    }
    if (!policy.isRestricted || this.isInUserNamespace) return;
    if (context.runAsNonRoot === false) this.add([...path, 'runAsNonRoot'], false, 'set runAsNonRoot: true');
    if (context.runAsUser === 0 && policy.version >= SINCE.runAsUser) {
      this.add([...path, 'runAsUser'], 0, 'use a runAsUser other than 0');
    }
  }

  private container(path: JsonPath, container: JsonObject): void {
    const { isRestricted, version, minor } = this.policy;
    const context = container.securityContext ?? {};
    const contextPath = [...path, 'securityContext'];
    this.context(contextPath, context);
    forEachRecord(container.ports, ({ hostPort }, index) => {
      if (hostPort) this.add([...path, 'ports', index, 'hostPort'], hostPort, 'remove hostPort');
    });
    for (const steps of version >= SINCE.handlerHost ? HANDLERS : []) {
      for (const action of ['httpGet', 'tcpSocket']) {
        const host = steps.reduce((holder, step) => holder?.[step], container)?.[action]?.host;
        if (host) this.add([...path, ...steps, action, 'host'], host, `remove the host of ${steps.at(-1)}`);
      }
    }
    const mayUnmask = minor < SINCE.procMountField || (this.isInUserNamespace && !isRestricted);
    if ((context.procMount ?? 'Default') !== 'Default' && !mayUnmask) {
      this.add([...contextPath, 'procMount'], context.procMount, 'remove procMount');
    }

    const isStrict = isRestricted && !(this.spec.os?.name === 'windows' && version >= SINCE.windowsExempt);
    const dropsAll = isStrict && version >= SINCE.capabilities;
    for (const name of stringsIn(context.capabilities?.add)) {
      if (dropsAll ? name === 'NET_BIND_SERVICE' : CAPABILITIES.includes(name)) continue;
      this.add([...contextPath, 'capabilities', 'add'], undefined, `do not add the capability ${show(name)}`);
    }
    const inherited = this.spec.securityContext ?? {};
    const demand = (field: string, isLacking: boolean, setting: string): void => {
      if (isLacking) {
        this.add([...contextPath, field], field === 'capabilities' ? undefined : context[field], `set ${setting}`);
      }
    };
    const lacks = (field: string): boolean => (context[field] ?? inherited[field]) == null;
    demand('runAsNonRoot', isRestricted && !this.isInUserNamespace && lacks('runAsNonRoot'), 'runAsNonRoot: true');
    const escalates = context.allowPrivilegeEscalation !== false;
    demand(
      'allowPrivilegeEscalation',
      isStrict && version >= SINCE.escalation && escalates,
      'allowPrivilegeEscalation: false',
    );
    demand(
      'capabilities',
      dropsAll && !stringsIn(context.capabilities?.drop).includes('ALL'),
      'capabilities.drop: [ALL]',
    );
    demand(
      'seccompProfile',
      isStrict && version >= SINCE.seccomp && lacks('seccompProfile'),
      'seccompProfile.type to RuntimeDefault',
    );
  }

  private allows(since: ReadonlyMap<string, number>, value: string): boolean {
    return (since.get(value) ?? Infinity) <= this.policy.version;
  }

  private add(path: JsonPath, value: Json, fix: string): void {
    this.violations.push({ path, value, fix });
  }
}
