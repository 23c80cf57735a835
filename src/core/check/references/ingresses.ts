import { Sourced } from '../../kube/object';
import { isRecord, Json, JsonPath, recordsIn } from '../../util/json';
import { describeSourced } from '../finding';
import { forEachRecord } from '../workloads';
import { Referents } from './referents';

const effect = 'its requests fail';

/** The Service and the port of each backend. */
export function followIngresses(referents: Referents): void {
  for (const at of referents.cluster.objects.ofKind('Ingress.networking.k8s.io')) {
    const { defaultBackend, rules } = at.object.spec ?? {};
    const seen = new Set<string>();
    const visit = (path: JsonPath, backend: Json): void => {
      const key = JSON.stringify(backend?.service);
      if (isRecord(backend?.service) && !seen.has(key)) {
        followBackend(referents, at, [...path, 'service'], backend.service);
      }
      seen.add(key);
    };
    visit(['spec', 'defaultBackend'], defaultBackend);
    forEachRecord(rules, ({ http }, rule) =>
      forEachRecord(http?.paths, ({ backend }, index) =>
        visit(['spec', 'rules', rule, 'http', 'paths', index, 'backend'], backend),
      ),
    );
  }
}

function followBackend(referents: Referents, at: Sourced, path: JsonPath, { name, port }: Json): void {
  // AWS's controller takes such a backend for the name of an action.
  if (port?.name === 'use-annotation') return;
  const { namespace } = at.object.metadata;
  const service = referents.follow({ at, path: [...path, 'name'], kind: 'Service', namespace, name, effect });
  const field = port?.name ? 'name' : 'number';
  const value = port?.[field];
  const ports = recordsIn(service?.object.spec?.ports);
  if (!service || !value || ports.length === 0 || service.object.spec.type === 'ExternalName') return;
  if (ports.some((entry) => entry.port === value || entry.name === value)) return;
  referents.broken.push({
    at,
    related: [service],
    path: [...path, 'port', field],
    value,
    message: `${describeSourced(service)} has no such port, so ${effect}.`,
    fix: `Use the number ${ports.map((entry) => entry.port).join(' or ')}, or add the port to the Service.`,
    // Some controllers also take the port of the pods.
    severity: ports.some(({ targetPort }) => targetPort === value) ? 'warning' : undefined,
  });
}
