import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Sourced } from '../../core/kube/object';
import { InputError, propError } from '../../core/util/errors';
import { STDIN } from '../../core/util/files';
import { describeOrigin } from '../../core/util/origin';
import { readObjectsOnce } from '../../core/yaml/read-once';
import { pathOf } from '../props/diagnostics';
import * as read from '../props/read';
import { addObject } from './manifest-object';

export interface ManifestsProps {
  /** A YAML or JSON file, or a folder of them at any depth. Relative to the working directory. */
  readonly path: string;
}

/** Adds the objects in a file or folder to a chart. Unlike `cdk8s.Include`, it reads as kubectl does and reports errors. */
export class Manifests extends Construct {
  /** The objects, in the order of their files. */
  public readonly apiObjects: ApiObject[];

  constructor(scope: Construct, id: string, props: ManifestsProps) {
    const objects = load(pathOf(scope, id), props);
    super(scope, id);
    this.apiObjects = objects.map(({ object, origin }) => addObject(this, object, { origin }));
  }
}

const isPath = (path: unknown): boolean => typeof path === 'string' && path !== '' && path !== STDIN;
const readProps = read.struct({ path: read.satisfying(isPath, 'Give a file or a folder.') }, ['path']);

function load(where: string, props: ManifestsProps): Sourced[] {
  const { path } = readProps(where, '', props);
  const objects = read.leadErrors(where, () => readObjectsOnce(path));
  if (objects.length === 0) {
    throw propError(where, 'path', path, 'It holds no objects. Give a .yaml, .yml or .json file, or a folder of them.');
  }
  const unnamed = objects.find(({ object }) => !object.metadata.name && !object.metadata.generateName);
  if (unnamed) {
    const fix = unnamed.object.kind === 'Kustomization' ? 'Give the output of `kustomize build`' : 'Give it a name';
    throw new InputError(
      `${where}: ${describeOrigin(unnamed.origin)}: this ${unnamed.object.kind} has no metadata.name. ${fix}.`,
    );
  }
  return objects;
}
