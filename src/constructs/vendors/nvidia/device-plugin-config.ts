import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { addObject } from '../../app/manifest-object';
import { namedNamespace } from '../../operator/read-options';
import { pathOf } from '../../props/diagnostics';
import * as read from '../../props/read';
import { NvidiaDevicePluginConfigProps } from './props';
import { configs, filesOf } from './read-configs';

const readProps = read.struct({ configs, name: read.objectName, namespace: read.dnsLabel }, ['configs']);

/** The ConfigMap of NVIDIA's device plugin alone, for a ClusterPolicy to name in `devicePlugin.config.name`. */
export class NvidiaDevicePluginConfig extends Construct {
  /** The name of the ConfigMap. */
  public readonly name: string;
  /** Its namespace. */
  public readonly namespace: string;
  /** Its one object, which is the default child. */
  public readonly apiObjects: ApiObject[];

  constructor(scope: Construct, id: string, props: NvidiaDevicePluginConfigProps) {
    const where = pathOf(scope, id);
    const given: NvidiaDevicePluginConfigProps = readProps(where, '', props);
    const name: string = given.name ?? read.objectName(where, 'name, which defaults to the id,', id.toLowerCase());
    const namespace = namedNamespace(where, scope, given.namespace) ?? 'gpu-operator';
    const data = filesOf(where, given.configs);
    super(scope, id);

    this.name = name;
    this.namespace = namespace;
    this.apiObjects = [addObject(this, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data })];
    this.node.defaultChild = this.apiObjects[0];
  }
}
