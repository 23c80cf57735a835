import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { applicableCsv, finishCsv } from '../../core/operator/install/as-csv';
import { defaultNamespaceOf } from '../../core/operator/install/target';
import { addObject } from '../app/manifest-object';
import { pathOf, warn } from '../props/diagnostics';
import { dnsLabel, struct } from '../props/read';
import { OperatorDefinition } from './operator-definition';
import { definitionValue, namedNamespace } from './read-options';

/** A definition, and the namespace of its CSV. */
export interface ClusterServiceVersionProps {
  /** The operator, with all that its page in a catalog shows. */
  readonly definition: OperatorDefinition;

  /**
   * The namespace of the CSV.
   *
   * @default - the chart's, else upstream's, else `<name>-system`
   */
  readonly namespace?: string;
}

/**
 * The CSV of a definition, alone. OLM runs it only once its CRDs, accounts, roles and OperatorGroup are there;
 * an `Operator` with `InstallMethod.CSV` writes those too.
 */
export class ClusterServiceVersion extends Construct {
  /** The CSV's name. */
  public readonly name: string;
  /** The CSV's namespace. */
  public readonly namespace: string;
  /** The CSV. */
  public readonly apiObjects: ApiObject[];

  constructor(scope: Construct, id: string, props: ClusterServiceVersionProps) {
    const where = pathOf(scope, id);
    struct({ definition: definitionValue, namespace: dnsLabel }, ['definition'])(where, '', props);
    const model = props.definition._model;
    const namespace = namedNamespace(where, scope, props.namespace) ?? defaultNamespaceOf(where, model);
    const { csv, warnings } = applicableCsv(where, model, namespace);

    super(scope, id);
    this.name = props.definition.csvName;
    this.namespace = namespace;
    this.apiObjects = [addObject(this, finishCsv(csv, model), { origin: model.origin })];
    this.node.defaultChild = this.apiObjects[0];
    for (const warning of [...model.warnings, ...warnings]) warn(this, warning);
  }
}
