import "./live.js";
import "./widgets.js";
import "./board.js";
import "./keyboard.js";
