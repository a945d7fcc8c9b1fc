import java.io.File;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import org.gephi.graph.api.*;
import org.gephi.io.importer.api.*;
import org.gephi.io.importer.plugin.file.*;
import org.gephi.io.importer.plugin.file.spreadsheet.ImporterSpreadsheetCSV;
import org.gephi.io.importer.spi.FileImporter;
import org.gephi.io.processor.plugin.AppendProcessor;
import org.gephi.project.api.ProjectController;
import org.gephi.project.api.Workspace;
import org.openide.util.Lookup;

/** Imports each argument as Gephi's File > Open does, and prints what the workspace then holds. "a+b" appends b to a. */
public class ReadGraph {
    public static void main(String[] arguments) throws Exception {
        ProjectController projects = Lookup.getDefault().lookup(ProjectController.class);
        ImportController importer = Lookup.getDefault().lookup(ImportController.class);
        for (String argument : arguments) {
            projects.newProject();
            Workspace workspace = projects.getCurrentWorkspace();
            for (String name : argument.split("\\+")) {
                Container container = importer.importFile(new File(name), importerFor(name));
                for (Issue issue : container.getReport().getIssuesList(100)) {
                    print(argument, "issue", issue.getLevel(), issue.getMessage());
                }
                importer.process(container, new AppendProcessor(), workspace);
            }
            Graph graph = Lookup.getDefault().lookup(GraphController.class).getGraphModel(workspace).getGraph();
            for (Node node : graph.getNodes()) {
                print(argument, "node", node.getId(), node.getLabel(), node.getAttribute("followers"));
            }
            for (Edge edge : graph.getEdges()) {
                print(argument, "edge", edge.getSource().getId(), edge.getTarget().getId(), edge.getWeight(),
                    edge.isDirected(), argument.endsWith(".gexf") ? edge.getIntervals().length : 0);
            }
        }
        System.exit(0);
    }

    static FileImporter importerFor(String name) {
        if (name.endsWith(".csv")) {
            ImporterSpreadsheetCSV table = new ImporterSpreadsheetCSV();
            table.setFile(new File(name));
            return table;
        }
        return name.endsWith(".gexf") ? new ImporterGEXF() : new ImporterGraphML();
    }

    static void print(Object... values) {
        for (Object value : values) {
            System.out.print(URLEncoder.encode(String.valueOf(value), StandardCharsets.UTF_8) + "\t");
        }
        System.out.println();
    }
}
