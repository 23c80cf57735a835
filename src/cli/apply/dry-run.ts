import { KubeObject } from '../../core/kube/object';
import { inSteps, phaseOf } from '../../core/kube/phases';
import { mayChange, mayChangeImmutable } from './changes';
import { isTask } from './hooks';
import { invalidAsNew } from './immutable';
import { withLiveStrategy } from './ownership';
import { Plan } from './plan';
import { lacksParameter, parametersFor } from './policies';
import { APPLY, DRY_RUN, isTransient, isUnknownKind, lackedNameIn, send } from './send';
import { count, Issue, Session } from './session';

/**
 * Has the server judge each object without storing it. Returns those that it cannot judge before the objects
 * that they depend on really exist.
 */
export async function dryRun(session: Session, plan: Plan): Promise<Issue[]> {
  const { input, live, replaced } = plan;
  const hooks = [...new Set([...plan.hooks.pre, ...plan.hooks.post])];
  const objects = [...input.objects, ...hooks];
  const created = objects.filter((object) => !live.get(object));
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
    const lacked = lackedNameIn(reason);
    if (lacked) return newNames.has(lacked);
    if (isUnknownKind(reason)) return crd !== undefined || input.mayInstallCrdOf(object);
    if (lacksParameter(reason)) return parametersFor(input).length > 0;
    return isTransient(reason) || (crd !== undefined && mayChange(crd, live.get(crd) ?? crd));
  };

  const unchecked: Issue[] = [];
  // The preflight has judged those to replace.
  const remade = hooks.filter((hook) => live.get(hook) && (isTask(hook) || mayChangeImmutable(hook, live.get(hook)!)));
  const invalid = await invalidAsNew(session, remade);
  if (invalid.length > 0) throw session.failure('the server would refuse to apply:', invalid);
  const toTry = objects.filter((object) => !replaced.has(object) && !remade.includes(object));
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
    const issues = await send(session, [...APPLY, DRY_RUN], due, {
      isWorthTracing: (error) => !isTransient(error),
      sentAs: (object) => withLiveStrategy(object, live.get(object)),
    });
    const refused = issues.filter((issue) => !mayPassForReal(issue));
    if (refused.length > 0) throw session.failure('the server would refuse to apply:', refused);
    unchecked.push(...issues);
  }
  return unchecked;
}
