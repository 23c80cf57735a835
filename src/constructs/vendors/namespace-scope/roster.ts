import { Construct } from 'constructs';
import { Access } from '../../../core/kube/access';
import { KubeObject, Labels } from '../../../core/kube/object';
import { propError } from '../../../core/util/errors';
import { LabelIndex } from '../../../core/vendors/namespace-scope/label-index';
import {
  FULL_GRANT,
  grantRole,
  operatorBinding,
  smallestGrant,
} from '../../../core/vendors/namespace-scope/projection';
import { addObject } from '../../app/manifest-object';

/** A scope, as its operator needs to know it. The lists and labels may change until synth. */
export interface Enrolled {
  readonly path: string;
  readonly configmapName: string;
  readonly hasInjector: boolean;
  readonly hasFullGrant: boolean;
  readonly projected: readonly Access[];
  /** The pods that no manifest shows, and so no rule sees. */
  readonly subscribedPods: readonly { readonly path: string; readonly labels: Labels }[];
  restartLabels(): Labels;
}

/** The scopes of one operator, and the grants that they share. */
export class Roster {
  private readonly byConfigMap = new Map<string, Enrolled>();
  private readonly byMember = new Map<string, Enrolled[]>();
  private injector?: Enrolled;

  constructor(
    private readonly operator: Construct,
    private readonly home: string,
  ) {
    operator.node.addValidation({ validate: () => this.overlapErrors() });
  }

  /** Throws if a new scope could not work beside those that are there. */
  public refuseClash(where: string, configmapName: string, hasInjector: boolean): void {
    const rival = this.byConfigMap.get(configmapName);
    if (rival) {
      const fix = `${rival.path} keeps that ConfigMap too, which would then list the members of both. Give each scope its own.`;
      throw propError(where, 'configmapName', configmapName, fix);
    }
    if (hasInjector && this.injector) {
      const fix = `${this.injector.path} has the injector on too, and two undo each other without end. Keep one.`;
      throw propError(where, 'csvInjector', true, fix);
    }
  }

  public enrol(scope: Enrolled): void {
    this.byConfigMap.set(scope.configmapName, scope);
    if (scope.hasInjector) this.injector = scope;
  }

  /** Writes the grant in a member for the first scope that has it. Its rules then serve all of them. */
  public grant(member: string, scope: Enrolled): void {
    if (member === this.home || this.byMember.get(member)?.push(scope)) return;
    const scopes = [scope];
    this.byMember.set(member, scopes);
    const produce = (): KubeObject => {
      const isFull = scopes.some(({ hasFullGrant }) => hasFullGrant);
      return grantRole(
        this.home,
        member,
        isFull ? FULL_GRANT : smallestGrant(scopes.flatMap(({ projected }) => projected)),
      );
    };
    const role = grantRole(this.home, member, []);
    addObject(this.operator, role, { produce });
    addObject(this.operator, operatorBinding(role, this.home));
  }

  private overlapErrors(): string[] {
    const scopes = [...this.byConfigMap.values()];
    if (scopes.every(({ subscribedPods }) => subscribedPods.length === 0)) return [];
    const index = new LabelIndex(scopes, (scope) => scope.restartLabels());
    return scopes.flatMap((scope) =>
      scope.subscribedPods.flatMap(({ path, labels }) =>
        index
          .matching(labels)
          .filter((other) => other !== scope)
          .map(
            (other) =>
              `${other.path}: restartLabels ${JSON.stringify(other.restartLabels())} also match the pods of ${path}, which ${scope.path} steers, ` +
              "so those get access to the members of both. Give each scope a label that only its own operators' pods carry.",
          ),
      ),
    );
  }
}
