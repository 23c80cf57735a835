import { PlanEntry } from '../../core/diff/plan';
import { hookEventsOf } from '../../core/kube/helm-hooks';
import { describeObject, groupKindOf, KubeObject } from '../../core/kube/object';
import { kindDefinedBy } from '../../core/kube/scope';
import { withoutSecrets } from '../../core/kube/secrets';
import { deepEqual } from '../../core/util/json';
import { Input } from '../apply/input';
import { mayInstallCrdOf } from '../apply/known-kinds';
import { lacksParameter, parametersFor } from '../apply/policies';
import { isTransient, isUnknownKind, lackedNameIn } from '../apply/send';
import { Issue, Session, shorten } from '../apply/session';
import { isForbidden } from './cluster';

/** What the user may grant says nothing of the input. */
const ESCALATES = /attempting to grant RBAC permissions/;
/** `apply` takes the server's default out of the way first. */
const STRATEGY_IN_THE_WAY = /[sS]trategy\.rollingUpdate: (Forbidden|Invalid value)/;

interface Rehearsal {
  readonly failures: readonly Issue[];
  readonly created: readonly KubeObject[];
  readonly changedCrds: readonly KubeObject[];
}

/** The refusals of a dry run that would still stand after the earlier phases of a real one. */
export function refusalsAmong(session: Session, input: Input, rehearsal: Rehearsal): PlanEntry[] {
  const { failures, created, changedCrds } = rehearsal;
  const newNames = new Set([...created, ...input.hooks].map(({ metadata }) => metadata.name));
  const changedKinds = new Set(changedCrds.map(kindDefinedBy));
  const mayPass = ({ object, reason }: Issue): boolean => {
    const lacked = lackedNameIn(reason);
    if (lacked) return newNames.has(lacked);
    if (changedKinds.has(groupKindOf(object)) || hookEventsOf(object).length > 0) return true;
    if (isUnknownKind(reason)) return mayInstallCrdOf(input, object);
    if (lacksParameter(reason)) return parametersFor(input).length > 0;
    if (STRATEGY_IN_THE_WAY.test(reason)) return !created.includes(object) && !namesRollingUpdate(object);
    return isTransient(reason) || isForbidden(reason) || ESCALATES.test(reason);
  };
  const unserved = created
    .filter((object) => !session.served.of(object) && !input.crdOf(object) && !mayInstallCrdOf(input, object))
    .map((object) =>
      entryFor(object, `The cluster has no kind ${object.kind} in ${object.apiVersion}. Install its CRD first.`),
    );
  const refused = failures
    .filter((issue) => !mayPass(issue))
    .map(({ object, reason }) =>
      // The server quotes what it refuses.
      deepEqual(object, withoutSecrets(object))
        ? entryFor(object, `The API server refuses it: ${shorten(session.hide(reason)).replaceAll('\n', ' ')}`)
        : entryFor(
            object,
            'The API server refuses it. Its reason may quote a Secret, and is not shown. Run check on it.',
          ),
    );
  return [...unserved, ...refused];
}

function namesRollingUpdate({ spec }: KubeObject): boolean {
  return Boolean(spec?.strategy?.rollingUpdate ?? spec?.updateStrategy?.rollingUpdate);
}

function entryFor(object: KubeObject, message: string): PlanEntry {
  return { id: 'server-refused', subject: describeObject(object), message };
}
