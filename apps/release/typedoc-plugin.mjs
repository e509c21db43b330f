import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { Application, Converter, JSX, ReflectionKind, Renderer } from "typedoc";

/** A package's page lists its main entry, and only the other entries are modules inside it. */
function liftMainEntry({ project }) {
  const main = project.children?.find(({ name, kind }) => name === "index" && kind === ReflectionKind.Module);
  if (main) project.mergeReflections(main, project);
}

/** A page of the manual is named by its heading, not by its path. */
function nameByHeading(_context, document) {
  const markdown = document.content.map(({ text }) => text).join("");
  document.name = markdown.match(/^# (.+)/)?.[1].replaceAll("`", "") ?? document.name;
}

/** A destructured parameter has no name, so it gets the last word of its type's: `options` for `ExitOptions`. */
function nameDestructuredParameters({ project }) {
  for (const parameter of project.getReflectionsByKind(ReflectionKind.Parameter)) {
    if (parameter.name !== "__namedParameters") continue;
    const type = parameter.type?.type === "typeOperator" ? parameter.type.target : parameter.type;
    const isMapped = ["Partial", "Pick", "Omit", "Readonly"].includes(type?.name);
    const word = (isMapped ? type.typeArguments[0] : type)?.name?.match(/[A-Z][a-z]+$/)?.[0];
    parameter.name = word?.toLowerCase() ?? (type?.type === "tuple" ? "parts" : "fields");
  }
}

/** typedoc's own check can't ask for comments on functions without asking for them on every method. */
function requireComments(project, logger) {
  for (const each of project.getReflectionsByKind(ReflectionKind.SomeExport & ~ReflectionKind.Reference)) {
    const isExport = each.parent?.kindOf(ReflectionKind.Module) && !each.kindOf(ReflectionKind.Module);
    if (isExport && ![each, ...(each.signatures ?? [])].some((part) => part.hasComment())) {
      logger.warn(`${each.getFriendlyFullName()} is exported without a doc comment`);
    }
  }
}

/** The site's script and style sheet are typedoc's. The script names the libraries inside it. */
function copyLicence({ outputDirectory }) {
  const licence = new URL("LICENSE", import.meta.resolve("typedoc/package.json"));
  copyFileSync(licence, join(outputDirectory, "assets/typedoc-LICENSE.txt"));
}

export function load(app) {
  app.renderer.on(Renderer.EVENT_END, copyLicence);
  app.converter.on(Converter.EVENT_RESOLVE_BEGIN, liftMainEntry, 10_000);
  app.converter.on(Converter.EVENT_RESOLVE_END, nameDestructuredParameters);
  app.converter.on(Converter.EVENT_CREATE_DOCUMENT, nameByHeading);
  app.on(Application.EVENT_VALIDATE_PROJECT, (project) => requireComments(project, app.logger));
  app.renderer.hooks.on("sidebar.begin", (context) =>
    JSX.createElement(
      "p",
      null,
      JSX.createElement("a", { href: context.relativeURL("playground/") }, "Open the playground"),
    ),
  );
}
