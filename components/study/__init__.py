"""The Study screen: second opinions, laid out by the questions that a manager asks."""
