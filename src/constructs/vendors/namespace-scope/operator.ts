import { Construct } from 'constructs';
import { role } from '../../../core/kube/rbac';
import { knownVersionFor } from '../../../core/operator/based-on';
import { DraftCsv } from '../../../core/operator/csv';
import { setInstallModes } from '../../../core/operator/definition/apply-changes';
import { deepCopy } from '../../../core/util/json';
import { OPERATOR_NAME, SCOPE_GROUP } from '../../../core/vendors/namespace-scope/names';
import { operatorBinding, WORKLOAD_WATCH_RULES } from '../../../core/vendors/namespace-scope/projection';
import { CLUSTER_PERMISSIONS, operatorObjects, RELEASES } from '../../../core/vendors/namespace-scope/releases';
import { addObject } from '../../app/manifest-object';
import { InstallMode, Operator, OperatorDefinition, OperatorOptions } from '../../operator';
import { OPTION_READERS } from '../../operator/read-options';
import { pathOf } from '../../props/diagnostics';
import { struct, text } from '../../props/read';
import { Roster } from './roster';

/** Which release of IBM's operator to install, and how. */
export interface NamespaceScopeOperatorProps extends OperatorOptions {
  /** The release, such as `4.3.6`. It gives the tag of the image. */
  readonly version: string;

  /**
   * For a `version` that this library does not know: the known release to treat it as.
   *
   * @default - an unknown version is an error that lists the known ones
   */
  readonly basedOn?: string;
}

/**
 * IBM's NamespaceScope operator. Give it as `operator` to each `NamespaceScope` in its namespace.
 *
 * Release 4.3.6 exits after two minutes on a cluster that lacks OLM's ClusterServiceVersion CRD.
 */
export class NamespaceScopeOperator extends Operator {
  /** The release that is installed. */
  public readonly version: string;
  /** @internal */
  public readonly _roster: Roster;

  constructor(scope: Construct, id: string, props: NamespaceScopeOperatorProps) {
    const where = pathOf(scope, id);
    const readProps = struct({ ...OPTION_READERS, version: text, basedOn: text });
    const { version, basedOn, ...options } = readProps(where, '', props ?? {});
    knownVersionFor(where, { version, basedOn }, RELEASES);
    super(scope, id, { ...options, definition: definitionOf(version) });
    this.version = version;
    this._roster = new Roster(this, this.namespace);

    const watchRole = role(this.namespace, 'nss-workload-watch', WORKLOAD_WATCH_RULES);
    addObject(this, watchRole);
    addObject(this, operatorBinding(watchRole, this.namespace));
  }
}

function definitionOf(version: string): OperatorDefinition {
  const example = {
    namespaceMembers: ['default'],
    restartLabels: { intent: 'projected' },
    csvInjector: { enable: false },
  };
  const { _model: model } = OperatorDefinition._fromObjects(operatorObjects(version, `${OPERATOR_NAME}-system`), {
    name: OPERATOR_NAME,
    version,
    clusterPermissions: CLUSTER_PERMISSIONS,
    skipRange: `<${version}`,
    minKubeVersion: '1.19.0',
    displayName: 'IBM NamespaceScope Operator',
    description: "Gives other operators' accounts their Roles in more namespaces, and tells them which to watch.",
    provider: { name: 'IBM' },
    links: [{ name: 'Source', url: `https://github.com/IBM/${OPERATOR_NAME}` }],
    examples: [
      { apiVersion: `${SCOPE_GROUP}/v1`, kind: 'NamespaceScope', metadata: { name: 'example' }, spec: example },
    ],
  });
  // As an option, these modes would add a WATCH_NAMESPACE that this operator does not read.
  const csv = deepCopy(model.csv) as DraftCsv;
  setInstallModes(csv, [InstallMode.OWN_NAMESPACE, InstallMode.SINGLE_NAMESPACE, InstallMode.ALL_NAMESPACES]);
  return OperatorDefinition._of({ ...model, csv });
}
