import { bindingKindOf, parameterKindOf, POLICY_KINDS } from '../../core/kube/admission-policies';
import { groupKindOf, KubeObject } from '../../core/kube/object';
import { Input } from './input';
import { readLive } from './live';
import type { Plan } from './plan';
import { remove } from './remove';
import { APPLY, sendOrFail } from './send';
import { Session } from './session';

const LACKS_PARAMETER = /no params found|failed to find resource referenced by paramKind|not yet synced/;
const DENIER = /(\w*[pP]olicy) ['"]([^'"]+)['"](?: with binding ['"]([^'"]+)['"])?/;

/** Whether an admission policy has denied a request only because it cannot find its parameter. */
export function lacksParameter(error: string): boolean {
  return LACKS_PARAMETER.test(error) && DENIER.test(error);
}

/** The objects of the input that the policies may take as parameters. */
export function parametersFor(input: Input, policies = input.ofKind(...POLICY_KINDS)): KubeObject[] {
  return input.ordinary(...new Set(policies.flatMap((policy) => parameterKindOf(policy) ?? [])));
}

/** Gets a run past a policy that denies everything for want of its parameter. */
export class Policies {
  private readonly mended = new Map<string, boolean>();

  constructor(
    private readonly session: Session,
    private readonly plan: Plan,
  ) {}

  /** Does now what a later phase would do about the denial. False when the run has nothing that could end it. */
  public async mend(error: string): Promise<boolean> {
    const [denier, kind, policy, binding] = DENIER.exec(error)!;
    if (!this.mended.has(denier)) {
      const policyKind = POLICY_KINDS[kind.startsWith('Validating') ? 0 : 1];
      this.mended.set(denier, await this.mendOnce(policyKind, policy, binding));
    }
    return this.mended.get(denier)!;
  }

  private async mendOnce(policyKind: string, policy: string, binding: string | undefined): Promise<boolean> {
    const { session } = this;
    const { input, doomed } = this.plan;
    const isDenier = (object: KubeObject): boolean =>
      groupKindOf(object) === policyKind
        ? object.metadata.name === policy
        : groupKindOf(object) === bindingKindOf(policyKind) && object.metadata.name === binding;
    const leaving = doomed.filter(isDenier);
    if (leaving.length > 0) {
      await remove(session, leaving);
      return true;
    }
    const reference = session.served.reference(policyKind, undefined, policy);
    const live = reference && (await readLive(session, [reference])).get(reference);
    const parameters = parametersFor(input, live ? [live] : []).filter((object) => session.served.of(object));
    await sendOrFail(session, APPLY, parameters, (reason) => lacksParameter(reason) || /webhook/.test(reason));
    return parameters.length > 0;
  }
}
