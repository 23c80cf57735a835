import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { ManifestObject } from '../../app/manifest-object';
import { readResource } from './read-resource';
import { InstaScaleProps, McadProps } from './resource-props';

/** An instance of the Multi-Cluster App Dispatcher, which queues AppWrappers. */
export class Mcad extends Construct {
  /** The name of the resource. */
  public readonly name: string;
  /** Where the controller runs. */
  public readonly namespace: string;
  /** The MCAD, which is also the default child. */
  public readonly apiObjects: ApiObject[];

  constructor(scope: Construct, id: string, props: McadProps) {
    const resource = readResource(scope, id, 'MCAD', props);
    super(scope, id);
    this.name = resource.metadata.name!;
    this.namespace = resource.metadata.namespace!;
    this.apiObjects = [new ManifestObject(this, 'Resource', resource)];
  }
}

/** An instance of InstaScale, which adds machines for queued AppWrappers. A namespace can have one. */
export class InstaScale extends Construct {
  /** The name of the resource. */
  public readonly name: string;
  /** Where the controller runs. */
  public readonly namespace: string;
  /** The InstaScale, which is also the default child. */
  public readonly apiObjects: ApiObject[];

  constructor(scope: Construct, id: string, props: InstaScaleProps) {
    const resource = readResource(scope, id, 'InstaScale', props);
    super(scope, id);
    this.name = resource.metadata.name!;
    this.namespace = resource.metadata.namespace!;
    this.apiObjects = [new ManifestObject(this, 'Resource', resource)];
  }
}
