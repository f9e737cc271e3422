export interface Task {
  /** As users see and type it: the plan's own id, else the position from 1. May repeat. */
  id: string;
  /** Unique in the plan, unchanged when tasks are added, moved or ticked, and safe as a file or ref name. */
  key: string;
  title: string;
  /** Where the task begins in `file`, from 1. */
  line: number;
  /** The file that describes the task: the plan, or a file in its folder. */
  file: string;
  done: boolean;
  /** Lower goes first. */
  priority: number;
  /** Keys of the tasks that the plan says come first. */
  dependsOn: string[];
  /** The plan names no dependencies for it, so `dependsOn` stands for all the tasks before it. */
  isOrderImplied?: boolean;
  /** The place of its phase, from 0. An earlier phase goes first, whatever the priorities. */
  phase?: number;
  /** From `[P]`, `parallel_group`, or phases in a plan that is no chain: tasks of one stage may run together, once those of all lower stages are done. */
  stage?: number;
  /** Counted, but run only when asked for. */
  optional: boolean;
  /** A box whose children are all optional. It is run, but `plan check` counts only the boxes under it. */
  isParent?: boolean;
  /** Its approach is reviewed before any work starts. */
  ambiguous: boolean;
  /** The plan marks it as work for a person. */
  manual: boolean;
  /** The model that the plan names for it. */
  model?: string;
  /** All that the plan says of it after its title, as written: description, steps and criteria. May be empty. */
  text: string;
  criteria: string[];
  /** The issues that it closes, as `#12` or `owner/repo#12`. */
  closes: string[];
  /** Check commands written in the plan, for this task or for all. They run only if the user opts in. */
  commands: string[];
  /** Changes when the task's wording does, and not when it is ticked. */
  wording: string;
  /** The length of that wording, in characters. */
  size: number;
}

export interface Plan {
  format: 'json' | 'yaml' | 'markdown' | 'specs' | 'backlog';
  /** The plan's file or folder, as given to `loadPlan`. */
  path: string;
  name: string;
  branchName?: string;
  /** What the plan says for all its tasks, such as a description and constraints. May be empty, or long. */
  context: string;
  /** A spec folder's `program.md`, if it has one. */
  prompt?: string;
  /** Some task has a dependency or a stage. Without that, the plan is a chain. */
  declaresOrder: boolean;
  /** In file order. */
  tasks: Task[];
  /** What looked like open tasks when the plan was read, but is not in `tasks`: each with its line and how to mend it. */
  doubts: string[];
  /** The first doubt is about tasks that are surely meant. See `refuseFalseFinish`. */
  hasUnreadTasks: boolean;
  /** Given to `loadPlan`, it reads any version of this plan in the same way. */
  reading: ReadingRules;
  /** The bytes of each file that holds ticks, by path: the plan itself, a spec folder's record, or each task's file. */
  records: Records;
  /** This plan with one more task done. Only the tick's bytes change, and nothing is parsed again. */
  tick(key: string): Plan;
  /**
   * The files that change when tasks with no dependencies are given these, by key.
   * Absent where the format has no place for them.
   */
  withDependencies?(needs: ReadonlyMap<string, string[]>): Records;
}

export type Records = ReadonlyMap<string, Buffer>;

/** What decides a plan's tasks, beside its own text. A run stores this, so that its tasks stay the same to its end. */
export interface ReadingRules {
  /** 1 takes every box for a task, and knows no optional section, no OpenSpec change and no Task Master tag. */
  version: 1 | 2;
  /** Task Master's tag. */
  tag?: string;
  /** The statuses that mean done in a Backlog.md project. A tick writes the first. */
  doneStatuses?: string[];
}

/** Where a plan is read from: the disk, or a commit. Both give undefined for what is not there. */
export interface PlanFiles {
  read(path: string): Promise<Buffer | undefined>;
  /** The names in a folder; undefined for a file. */
  list(path: string): Promise<string[] | undefined>;
}
