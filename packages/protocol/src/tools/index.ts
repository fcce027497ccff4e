export { describeAnswer, describeLook, type ToolAnswer } from "./answers";
export { isPhoneTool, PHONE_TOOLS, PHONE_TOOLS_GUIDE, type PhoneToolName, toolCommand } from "./tools";
