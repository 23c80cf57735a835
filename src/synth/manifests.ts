import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { InputError, propError } from '../manifest/errors';
import { STDIN } from '../manifest/files';
import { describeOrigin, Sourced } from '../manifest/object';
import { readObjects } from '../manifest/read';
import { pathOf } from './diagnostics';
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
    const objects = load(pathOf(scope, id), props?.path);
    super(scope, id);
    this.apiObjects = objects.map(({ object, origin }) => addObject(this, object, { origin }));
  }
}

function load(where: string, path: string): Sourced[] {
  if (typeof path !== 'string' || path === '' || path === STDIN) {
    throw propError(where, 'path', path, 'Give a file or a folder.');
  }
  let objects: Sourced[];
  try {
    objects = readObjects(path);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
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
