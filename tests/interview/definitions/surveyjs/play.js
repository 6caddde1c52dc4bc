// Plays surveys through survey-core, from the top of each page down, with seeded answers.
// Reads a list of {survey, plays} and writes, for each play, what was asked, given and worked out.
const { Model } = require("survey-core");

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];

function answerFor(question) {
  if (!question.isRequired && random() < 0.25) return undefined;
  const values = () => question.visibleChoices.map((choice) => choice.value);
  switch (question.getType()) {
    case "boolean": return pick([question.getValueTrue(), question.getValueFalse()]);
    case "rating": return pick(question.visibleRateValues).value;
    case "radiogroup": case "dropdown": return pick(values());
    case "checkbox": {
      const picks = values().filter(() => random() < 0.5);
      return picks.includes("none") ? ["none"] : picks.length ? picks : values().slice(0, 1);
    }
    case "matrix":
      return Object.fromEntries(question.rows.map((row) => [row.value, pick(question.columns).value]));
  }
  if (question.inputType === "date") return pick(["1990-05-01", "2020-02-29"]);
  return question.inputType === "number" ? pick([0, 1, 2, 3, 7]) : pick(["red", "Red wine", "blue"]);
}

function play(json) {
  const survey = new Model(json), asked = [];
  let target = null;
  survey.onTriggerExecuted.add((_, { trigger }) => {
    const question = trigger.gotoName && survey.getQuestionByName(trigger.gotoName);
    if (question && question.isVisible) target = question;
  });

  function ask(question, prefix, given) {
    const type = question.getType(), path = prefix + question.name;
    if (!question.isVisibleInSurvey || question.isReadOnly || ["html", "expression"].includes(type)) return;
    if (type === "paneldynamic" || type === "matrixdynamic") {
      const isPanel = type === "paneldynamic", fewest = isPanel ? question.minPanelCount : question.minRowCount;
      const count = Math.max(fewest, pick([0, 1, 2]));
      question[isPanel ? "panelCount" : "rowCount"] = count;
      given[path] = count;
      for (let index = 0; index < count; index++) {
        const entry = (isPanel ? question.panels : question.visibleRows)[index];
        for (const inner of entry.questions) ask(inner, `${path}[${index}].`, given);
      }
    } else if (type === "matrixdropdown") {
      for (const row of question.visibleRows) for (const cell of row.questions) ask(cell, `${path}.${row.rowName}.`, given);
    } else if (type === "multipletext") {
      for (const item of question.items) ask(item.editor, "", given);
    } else if (!question.visibleChoices || question.visibleChoices.length) {
      asked.push(path);
      const value = answerFor(question);
      if (value === undefined) return;
      question.value = given[path] = value;
      if ([value].flat().includes("other")) question.otherValue = "my own";
    }
  }

  const given = {};
  for (let turns = 0; survey.state === "running"; turns++) {
    if (turns > 100) throw Error(`Going round in ${JSON.stringify(json.triggers)}`);
    const page = survey.currentPage;
    for (const question of page.questions) {
      if (target === question) target = null;
      if (!target) ask(question, "", given);
    }
    if (survey.currentPage !== page) continue;
    const isLast = survey.isLastPage || survey.isCompletedByTrigger;
    if (!(isLast ? survey.tryComplete() : survey.nextPage()) && survey.state === "running") throw Error(`Stuck on ${page.name}`);
  }
  const computed = Object.fromEntries(survey.calculatedValues.map((one) => [one.name, one.value]));
  return { asked, given, computed, html: survey.renderedCompletedHtml };
}

const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
const played = cases.map(({ survey, plays }) => Array.from({ length: plays }, () => play(survey)));
process.stdout.write(JSON.stringify(played));
