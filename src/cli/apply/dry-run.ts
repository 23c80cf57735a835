import { KubeObject } from '../../core/kube/object';
import { inSteps, phaseOf } from '../../core/kube/phases';
import { mayChange } from './changes';
import { Plan } from './plan';
import { APPLY, DRY_RUN, isTransient, isUnknownKind, send } from './send';
import { count, Issue, Session } from './session';

const LACKS_SOMETHING =
  /(?:namespaces|serviceaccount|roles\.rbac\S*) "([^"]+)" not found|no PriorityClass with name (\S+)/;

/**
 * Has the server judge each object without storing it. Returns those that it cannot judge before the objects
 * that they depend on really exist.
 */
export async function dryRun(session: Session, plan: Plan): Promise<Issue[]> {
  const { input, live, replaced } = plan;
  const created = input.objects.filter((object) => !live.get(object));
  const newNames = new Set(created.map(({ metadata }) => metadata.name));
  const newNamespaces = new Set(
    created.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name),
  );
  const obstacleTo = (object: KubeObject): string | undefined => {
    if (!session.served.of(object)) return 'its CRD does not exist yet';
    return newNamespaces.has(object.metadata.namespace) ? 'its namespace does not exist yet' : undefined;
  };
  const mayPassForReal = ({ object, reason }: Issue): boolean => {
    const crd = input.crdOf(object);
    const lacked = LACKS_SOMETHING.exec(reason);
    if (lacked) return newNames.has(lacked[1] ?? lacked[2]);
    if (isUnknownKind(reason)) return crd !== undefined || input.mayInstallCrdOf(object);
    return isTransient(reason) || (crd !== undefined && mayChange(crd, live.get(crd) ?? crd));
  };

  const unchecked: Issue[] = [];
  // The preflight has judged those to replace.
  const toTry = input.objects.filter((object) => !replaced.has(object));
  for (const batch of inSteps(toTry)) {
    const phase = phaseOf(batch[0]);
    if (phase !== session.phase) {
      session.phase = phase;
      session.progress(`trying ${count(toTry.filter((object) => phaseOf(object) === phase))}`);
    }
    const due: KubeObject[] = [];
    for (const object of batch) {
      const reason = obstacleTo(object);
      if (reason) unchecked.push({ object, reason });
      else due.push(object);
    }
    const issues = await send(session, [...APPLY, DRY_RUN], due, { isWorthTracing: (error) => !isTransient(error) });
    const refused = issues.filter((issue) => !mayPassForReal(issue));
    if (refused.length > 0) throw session.failure('the server would refuse to apply:', refused);
    unchecked.push(...issues);
  }
  return unchecked;
}
