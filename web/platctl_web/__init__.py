"""The workbench and the service: parse a request, call the API, render its answer."""
