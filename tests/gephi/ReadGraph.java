import org.gephi.graph.api.*;
import org.gephi.io.importer.api.*;
import org.gephi.io.importer.plugin.file.ImporterGraphML;
import org.gephi.io.processor.plugin.DefaultProcessor;
import org.gephi.project.api.ProjectController;
import org.gephi.project.api.Workspace;
import org.openide.util.Lookup;

/** Imports GraphML from standard input as Gephi's File > Open does, and prints what the workspace then holds. */
public class ReadGraph {
    public static void main(String[] arguments) {
        ProjectController projects = Lookup.getDefault().lookup(ProjectController.class);
        projects.newProject();
        Workspace workspace = projects.getCurrentWorkspace();
        ImportController importer = Lookup.getDefault().lookup(ImportController.class);
        Container container = importer.importFile(System.in, new ImporterGraphML());
        for (Issue issue : container.getReport().getIssuesList(100)) {
            System.out.println("issue\t" + issue.getLevel() + "\t" + issue.getMessage());
        }
        importer.process(container, new DefaultProcessor(), workspace);
        Graph graph = Lookup.getDefault().lookup(GraphController.class).getGraphModel(workspace).getGraph();
        for (Node node : graph.getNodes()) {
            System.out.println("node\t" + node.getId() + "\t" + node.getLabel() + "\t" + node.getAttribute("followers"));
        }
        for (Edge edge : graph.getEdges()) {
            System.out.println("edge\t" + edge.getSource().getId() + "\t" + edge.getAttribute("kind") + "\t"
                + edge.getTarget().getId() + "\t" + edge.getWeight());
        }
        System.exit(0);
    }
}
