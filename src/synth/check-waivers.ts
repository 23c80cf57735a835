import { IConstruct } from 'constructs';
import { EVERY_RULE } from '../check/waivers';
import { ConstructState } from './state';

/** On a construct, the reason for each rule id that it waives. */
export const waivers = new ConstructState('waivers', () => new Map<string, string>());

/** The reason of the nearest waiver of a rule, from this construct up. */
export function waiverAbove(construct: IConstruct, ruleId: string): string | undefined {
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    const reasons = waivers.peek(scope);
    const reason = reasons?.get(ruleId) ?? reasons?.get(EVERY_RULE);
    if (reason !== undefined) return reason;
  }
  return undefined;
}

/** A construct's word that something exists in a namespace of its cluster, which a rule would miss among the objects. */
export interface NamespaceWaiver {
  readonly user: IConstruct;
  readonly namespace: string | undefined;
  readonly ruleId: string;
  readonly reason: string;
}

/** Kept on the root. */
export const namespaceWaivers = new ConstructState('namespace-waivers', (): NamespaceWaiver[] => []);
