import { serveParent } from "../../system/child.ts";
import { Context, type Settings } from "../context.ts";
import { type Asked, answer, type Wishes } from "./answers.ts";
import { knowledgeOf } from "./knowledge.ts";

let context: Context;

const api = {
  /** Whether it can help: the catalog may have switched to another model since the run began in `space`. */
  async start(settings: Settings, space: number, { tuned }: Wishes): Promise<boolean> {
    context = new Context(settings);
    if (context.original.id !== space) return false;
    await knowledgeOf(context, tuned);
    return true;
  },
  answer: (wishes: Wishes, asked: Asked[]) => answer(context, wishes, asked),
};

export type SuggestApi = typeof api;
serveParent(api);
