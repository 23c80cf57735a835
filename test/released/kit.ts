import * as fs from 'node:fs';
import * as path from 'node:path';
import { ProcessOptions, start, TSX } from '../support/cli';
import { ROOT, tempFolder } from '../support/files';
import { builtRelease } from './build';

const NAME = 'cdk8s-operator-kit';

/** The command that runs an example in its folder. */
export const APP = [process.execPath, ...TSX, 'main.ts'];

/** One compiled version of the package, reached only as a user reaches it. */
export class Kit {
  static readonly today = new Kit(ROOT);

  static released(commit: string) {
    return new Kit(builtRelease(commit));
  }

  private constructor(readonly folder: string) {}

  get examples() {
    const names = fs.readdirSync(path.join(this.folder, 'examples'));
    return names.filter((name) => fs.existsSync(path.join(this.example(name), 'cdk8s.yaml')));
  }

  example(name: string) {
    return path.join(this.folder, 'examples', name);
  }

  read(file: string) {
    return fs.readFileSync(path.join(this.folder, file), 'utf8');
  }

  /** Runs the package's command. */
  cli(argv: string[], options: ProcessOptions = {}) {
    const main = path.join(this.folder, JSON.parse(this.read('package.json')).bin[NAME]);
    return this.run([process.execPath, main, ...argv], options);
  }

  /** Runs a program that finds this version's cdk8s and other peers. */
  run([program, ...argv]: string[], options: ProcessOptions = {}) {
    const env = { ...options.env, NODE_PATH: path.join(this.folder, 'node_modules') };
    return start(program, argv, { ...options, env }).done;
  }

  /** A copy of an app outside the checkout, where the package's name resolves to this version. */
  install(app: string) {
    const parent = tempFolder();
    fs.mkdirSync(path.join(parent, 'node_modules'));
    fs.symlinkSync(this.folder, path.join(parent, 'node_modules', NAME));
    fs.cpSync(app, path.join(parent, 'app'), { recursive: true });
    return path.join(parent, 'app');
  }

  /** Runs a copy of an app, and gives the folder of the copy. */
  async synth(app: string) {
    const cwd = this.install(app);
    const { code, stderr } = await this.run(APP, { cwd });
    if (code !== 0) throw new Error(`${app} failed with the library in ${this.folder}:\n${stderr}`);
    return cwd;
  }
}
